import { useMutation } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { bodyOf, client } from "@/api/client";
import type { NewKey, ProviderCredential } from "@/api/schema";
import { toast } from "@/ui/Toast";

/** Saves a key or a token, as a new credential or in place of another's. */
export function useSaveKey(replacing: ProviderCredential | undefined, onSaved: (saved: ProviderCredential) => void) {
  const { t } = useTranslation("credentials");
  return useMutation({
    mutationFn: (body: NewKey) =>
      bodyOf(
        replacing
          ? client.PUT("/api/v1/credentials/{credential}/key", {
              params: { path: { credential: replacing.id } },
              body: { key: body.key },
            })
          : client.POST("/api/v1/credentials", { body }),
      ),
    onSuccess(saved) {
      toast(t("saved", { name: saved.name }));
      onSaved(saved);
    },
  });
}
