import { useTranslation } from "react-i18next";
import { useForm } from "@/lib/useForm";
import { CodeBlock } from "@/ui/Code";
import { FormDialog } from "@/ui/Dialog";
import { Disclosure } from "@/ui/Disclosure";
import { Field, Input } from "@/ui/Field";
import type { FlowProps } from "./flow";
import { useProvision } from "./useProvision";
import { useSaveKey } from "./useSaveKey";

export function ClaudeCodeDialog({ replacing, onClose }: FlowProps) {
  const { t } = useTranslation(["credentials", "common"]);
  const { values, bind } = useForm({ name: "claude-code", base_url: "", key: "" });
  const provision = useProvision();
  const save = useSaveKey(replacing, ({ id }) => {
    provision.mutate(id);
    onClose();
  });
  return (
    <FormDialog
      title={t("claude.title")}
      description={t("claude.description")}
      action={t("common:save")}
      state={save}
      onClose={onClose}
      onSubmit={() => save.mutate({ ...values, name: values.name.trim(), protocol: "claude-code" })}
    >
      <CodeBlock text="claude setup-token" />
      <Field label={t("claude.token")}>
        <Input {...bind("key")} type="password" autoComplete="new-password" required />
      </Field>
      {!replacing && (
        <>
          <Field label={t("common:name")}>
            <Input {...bind("name")} required />
          </Field>
          <Disclosure summary={t("otherService")}>
            <Field optional label={t("baseURL")}>
              <Input {...bind("base_url")} type="url" />
            </Field>
          </Disclosure>
        </>
      )}
    </FormDialog>
  );
}
