import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useTranslation } from "react-i18next";
import { client } from "@/api/client";
import { download } from "@/api/download";
import { Button } from "@/ui/Button";
import { Menu, MenuItem } from "@/ui/Menu";
import { toast, toastError } from "@/ui/Toast";

const formats = ["archive", "html", "csv", "telemetry", "atif", "sft", "dpo"] as const;

export function ExportMenu({ of }: { of: { run: string[] } | { batch: string[] } }) {
  const { t } = useTranslation("runs");
  const save = useMutation({
    mutationFn: (format: (typeof formats)[number]) =>
      download(
        client.GET("/api/v1/export", {
          params: { query: { ...of, format, each: format === "html" || undefined } },
          parseAs: "blob",
        }),
      ),
    onSuccess: (remarks) => toast(t("export.done"), { detail: remarks }),
    onError: toastError,
  });
  return (
    <Menu
      label={t("export.open")}
      trigger={(props) => (
        <Button small icon={Download} busy={save.isPending} {...props}>
          {t("export.open")}
        </Button>
      )}
    >
      {formats.map((format) => (
        <MenuItem key={format} onClick={() => save.mutate(format)}>
          {t(`export.formats.${format}`)}
        </MenuItem>
      ))}
    </Menu>
  );
}
