import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { submitWith } from "@/lib/useForm";
import { Button } from "@/ui/Button";
import { Switch } from "@/ui/Choice";
import { useConfirm } from "@/ui/Confirm";
import { Field, Input, Textarea } from "@/ui/Field";
import { Row, Stack } from "@/ui/Layout";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import { Loaded } from "@/ui/States";
import { toast, toastError } from "@/ui/Toast";
import styles from "./ServerSettingsPage.module.css";

const exampleAddresses = "localhost:11434\n10.1.0.0/16";

export default function ServerSettingsPage() {
  const { t } = useTranslation("admin");
  const settings = api.useQuery("get", "/api/v1/settings");
  const slots = api.useQuery("get", "/api/v1/slots");
  return (
    <Stack className={styles.settings}>
      <LockedVault />
      <Panel title={t("slots.title")} description={t("slots.description")}>
        <Loaded query={slots}>{(data) => <Slots saved={data.slots} />}</Loaded>
      </Panel>
      <Panel title={t("registration.title")}>
        <Loaded query={settings}>{(data) => <Registration open={data.registration_open} />}</Loaded>
      </Panel>
      <Panel title={t("addresses.title")} description={t("addresses.description")}>
        <Loaded query={settings}>{(data) => <Addresses saved={data.allowed_addresses.join("\n")} />}</Loaded>
      </Panel>
    </Stack>
  );
}

function Slots({ saved }: { saved: number }) {
  const { t } = useTranslation(["admin", "common"]);
  const [typed, setTyped] = useState<string>();
  const save = api.useMutation("put", "/api/v1/slots", {
    onSuccess: () => toast(t("common:saved")),
    onError: toastError,
  });
  const value = typed ?? String(saved);
  return (
    <form onSubmit={submitWith(() => save.mutate({ body: { slots: Number(value) } }))}>
      <Row>
        <Input
          className={styles.slots}
          aria-label={t("slots.title")}
          type="number"
          required
          min={1}
          max={256}
          value={value}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" busy={save.isPending}>
          {t("common:save")}
        </Button>
      </Row>
    </form>
  );
}

function Registration({ open }: { open: boolean }) {
  const { t } = useTranslation("admin");
  const confirm = useConfirm();
  const save = api.useMutation("patch", "/api/v1/settings", { onError: toastError });

  async function toggle() {
    const question = {
      title: t("registration.question"),
      description: t("registration.effect"),
      action: t("registration.action"),
    };
    if (open || (await confirm(question))) save.mutate({ body: { registration_open: !open } });
  }

  return (
    <Switch
      label={t("registration.label")}
      hint={t("registration.hint")}
      checked={open}
      onChange={() => void toggle()}
    />
  );
}

function Addresses({ saved }: { saved: string }) {
  const { t } = useTranslation(["admin", "common"]);
  const [typed, setTyped] = useState<string>();
  const save = api.useMutation("patch", "/api/v1/settings", {
    onSuccess({ allowed_addresses: cleaned }) {
      setTyped(cleaned.join("\n"));
      toast(t("common:saved"));
    },
  });
  const value = typed ?? saved;
  return (
    <form onSubmit={submitWith(() => save.mutate({ body: { allowed_addresses: value.split(/[\s,，]+/) } }))}>
      <Stack gap={3}>
        <Field label={t("addresses.label")} hint={t("addresses.hint")}>
          <Textarea
            mono
            placeholder={exampleAddresses}
            value={value}
            onChange={(event) => setTyped(event.target.value)}
          />
        </Field>
        <ErrorNotice error={save.error} />
        <Row>
          <Button type="submit" busy={save.isPending}>
            {t("common:save")}
          </Button>
        </Row>
      </Stack>
    </form>
  );
}

function LockedVault() {
  const { t } = useTranslation("admin");
  const confirm = useConfirm();
  const vault = api.useQuery("get", "/api/v1/vault").data;
  const reset = api.useMutation("post", "/api/v1/vault/reset", { onError: toastError });
  if (!vault?.locked) return null;

  async function askAndReset() {
    const question = { title: t("vault.question"), description: t("vault.effect"), action: t("vault.action") };
    if (await confirm({ ...question, danger: true })) reset.mutate({});
  }

  return (
    <Notice
      tone="bad"
      title={t("vault.locked")}
      actions={
        <Button small onClick={() => void askAndReset()}>
          {t("vault.action")}
        </Button>
      }
    >
      {vault.reason}
    </Notice>
  );
}
