import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { bodyOf, client } from "@/api/client";
import { useIsAdmin } from "@/api/session";
import { Checkbox } from "@/ui/Choice";
import { FormDialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { toast } from "@/ui/Toast";

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation("runs");
  const navigate = useNavigate();
  const admin = useIsAdmin();
  const [file, setFile] = useState<File>();
  const [trust, setTrust] = useState(false);

  const upload = useMutation({
    mutationFn: () =>
      bodyOf(
        client.POST("/api/v1/runs/import", {
          params: { query: { log_only: trust } },
          headers: { "Content-Type": "application/zip" },
          // The generated types call binary content a string.
          body: "",
          bodySerializer: () => file,
        }),
      ),
    onSuccess: ({ added_events: added }) => toast(t(added > 0 ? "import.done" : "import.known")),
  });

  return (
    <FormDialog
      title={t("import.title")}
      description={t("import.description")}
      action={t("import.open")}
      state={upload}
      onClose={onClose}
      onSubmit={() =>
        upload.mutate(undefined, {
          onSuccess: ({ run }) => void navigate({ to: "/runs/$runId", params: { runId: run.run_id } }),
        })
      }
    >
      <Field label={t("import.file")}>
        <Input type="file" required accept=".zip" onChange={(event) => setFile(event.target.files?.[0])} />
      </Field>
      {admin && (
        <Checkbox
          label={t("import.trust")}
          hint={t("import.trustHint")}
          checked={trust}
          onChange={(event) => setTrust(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}
