import { useMutation } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { bodyOf, client } from "@/api/client";
import { toast, toastError } from "@/ui/Toast";

/** Gives each model of a subscription a profile. It takes a credential's id, or null for Antigravity, which has none. */
export function useProvision() {
  const { t } = useTranslation("credentials");
  return useMutation({
    mutationFn: (credential: string | null) =>
      bodyOf(
        credential === null
          ? client.POST("/api/v1/antigravity/provision")
          : client.POST("/api/v1/credentials/{credential}/provision", { params: { path: { credential } } }),
      ),
    onSuccess({ profiles, warning }) {
      const count = profiles.filter(({ created }) => created).length;
      toast(count > 0 ? t("provisioned", { count }) : t("provisionedNone"), { detail: warning });
    },
    onError: toastError,
  });
}
