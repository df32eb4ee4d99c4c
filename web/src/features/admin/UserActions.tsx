import { useNavigate } from "@tanstack/react-router";
import { Ban, CircleCheck, KeyRound, List, MonitorSmartphone, ShieldMinus, ShieldPlus } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { Account } from "@/api/schema";
import { useConfirm } from "@/ui/Confirm";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { toast, toastError } from "@/ui/Toast";
import { GrantsDialog, SetPasswordDialog } from "./UserDialogs";

const changes = {
  promote: { icon: ShieldPlus, body: { role: "admin" }, danger: false },
  demote: { icon: ShieldMinus, body: { role: "user" }, danger: true },
  enable: { icon: CircleCheck, body: { disabled: false }, danger: false },
  disable: { icon: Ban, body: { disabled: true }, danger: true },
} as const;

export function UserActions({ account }: { account: Account }) {
  const { t } = useTranslation(["admin", "common"]);
  const [confirm, navigate] = [useConfirm(), useNavigate()];
  const [dialog, setDialog] = useState<"password" | "grants">();
  const close = () => setDialog(undefined);
  const { id, name } = account;
  const change = api.useMutation("patch", "/api/v1/accounts/{account}", {
    onSuccess: () => toast(t("users.changed", { name })),
    onError: toastError,
  });

  async function askAndChange(kind: keyof typeof changes) {
    const { body, danger } = changes[kind];
    const question = {
      title: t(`${kind}.question`, { name }),
      description: t(`${kind}.effect`),
      action: t(`${kind}.action`),
    };
    if (await confirm({ ...question, danger })) change.mutate({ params: { path: { account: id } }, body });
  }

  return (
    <>
      <Menu label={t("common:actionsFor", { name })}>
        <MenuItem icon={List} onClick={() => void navigate({ to: "/runs", search: { owner: id } })}>
          {t("users.runs")}
        </MenuItem>
        <MenuItem icon={MonitorSmartphone} onClick={() => setDialog("grants")}>
          {t("grants.open")}
        </MenuItem>
        <MenuItem icon={KeyRound} onClick={() => setDialog("password")}>
          {t("password.action")}
        </MenuItem>
        <MenuSeparator />
        {([account.role === "admin" ? "demote" : "promote", account.disabled ? "enable" : "disable"] as const).map(
          (kind) => (
            <MenuItem
              key={kind}
              icon={changes[kind].icon}
              danger={changes[kind].danger}
              onClick={() => void askAndChange(kind)}
            >
              {t(`${kind}.action`)}
            </MenuItem>
          ),
        )}
      </Menu>
      {dialog === "password" && <SetPasswordDialog account={account} onClose={close} />}
      {dialog === "grants" && <GrantsDialog account={account} onClose={close} />}
    </>
  );
}
