import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { bodyOf, client } from "@/api/client";
import { readText } from "@/lib/readText";
import { FormDialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { toast } from "@/ui/Toast";
import { CodexSlotFields, useCodexSlot } from "./CodexSlotFields";
import type { FlowProps } from "./flow";
import { useProvision } from "./useProvision";

export function CodexImportDialog({ replacing, onClose }: FlowProps) {
  const { t } = useTranslation("credentials");
  const slot = useCodexSlot(replacing);
  const [file, setFile] = useState<File>();
  const provision = useProvision();
  const save = useMutation({
    mutationFn: async (chosen: File) =>
      bodyOf(client.POST("/api/v1/codex/import", { body: { ...slot.values, auth_json: await readText(chosen) } })),
    onSuccess({ credential }) {
      toast(t("saved", { name: credential.name }));
      provision.mutate(credential.id);
      onClose();
    },
  });
  return (
    <FormDialog
      title={t("codexImport.title")}
      action={t("codexImport.action")}
      state={save}
      onClose={onClose}
      onSubmit={() => file && save.mutate(file)}
    >
      <Notice tone="warn">{t("codexImport.warning")}</Notice>
      <Field label={t("codexImport.file")} hint={t("codexImport.fileHint")}>
        <Input type="file" required onChange={(event) => setFile(event.target.files?.[0])} />
      </Field>
      <CodexSlotFields form={slot} />
    </FormDialog>
  );
}
