import { useTranslation } from "react-i18next";
import type { ProviderCredential } from "@/api/schema";
import { type Form, useForm } from "@/lib/useForm";
import { Disclosure } from "@/ui/Disclosure";
import { Field, Input } from "@/ui/Field";

interface Slot {
  name: string;
  replace: boolean;
  base_url: string;
  auth_url: string;
}

export function useCodexSlot(replacing: ProviderCredential | undefined) {
  return useForm<Slot>({
    name: replacing?.name ?? "codex",
    replace: Boolean(replacing),
    base_url: replacing?.base_url ?? "",
    auth_url: "",
  });
}

/** Where a Codex sign-in is to be saved, however it is got. */
export function CodexSlotFields({ form: { values, bind } }: { form: Form<Slot> }) {
  const { t } = useTranslation(["credentials", "common"]);
  return (
    <>
      <Field label={t("common:name")}>
        <Input {...bind("name")} required disabled={values.replace} />
      </Field>
      <Disclosure summary={t("otherService")}>
        <Field optional label={t("baseURL")}>
          <Input {...bind("base_url")} type="url" disabled={values.replace} />
        </Field>
        <Field optional label={t("codex.authURL")}>
          <Input {...bind("auth_url")} type="url" />
        </Field>
      </Disclosure>
    </>
  );
}
