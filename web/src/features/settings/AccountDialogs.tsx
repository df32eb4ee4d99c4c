import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { NewPassword } from "@/features/auth/NewPassword";
import { useForm } from "@/lib/useForm";
import { FormDialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { toast } from "@/ui/Toast";

export function RenameDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const { t } = useTranslation(["settings", "common", "auth"]);
  const { values, bind } = useForm({ name });
  const rename = api.useMutation("patch", "/api/v1/account", { onSuccess: onClose });
  return (
    <FormDialog
      title={t("rename.title")}
      action={t("common:save")}
      state={rename}
      onClose={onClose}
      onSubmit={() => rename.mutate({ body: values })}
    >
      <Field label={t("auth:name")} hint={t("rename.hint")}>
        <Input {...bind("name")} required autoComplete="username" />
      </Field>
    </FormDialog>
  );
}

export function PasswordDialog({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation("settings");
  const { values, bind } = useForm({ current_password: "", password: "" });
  const change = api.useMutation("put", "/api/v1/account/password", {
    onSuccess() {
      toast(t("password.changed"));
      onClose();
    },
  });
  return (
    <FormDialog
      title={t("password.title")}
      description={t("password.hint")}
      action={t("password.title")}
      state={change}
      onClose={onClose}
      onSubmit={() => change.mutate({ body: values })}
    >
      <Field label={t("password.current")}>
        <Input {...bind("current_password")} required type="password" autoComplete="current-password" />
      </Field>
      <NewPassword label={t("password.new")} {...bind("password")} />
    </FormDialog>
  );
}
