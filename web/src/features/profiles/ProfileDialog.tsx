import { useMutation } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { client } from "@/api/client";
import type { ProfileFields, Protocol, ProviderCredential } from "@/api/schema";
import { useForm } from "@/lib/useForm";
import { FormDialog } from "@/ui/Dialog";
import { Field, Input, Select } from "@/ui/Field";
import { Grid } from "@/ui/Layout";
import { Notice } from "@/ui/Notice";
import { toast } from "@/ui/Toast";
import { draftOf, fieldsOf, usualCredential } from "./draft";
import { ParameterFields } from "./ParameterFields";

/** A profile to edit. Without an id, it is a new one. */
export interface Editing {
  id?: string;
  fields: ProfileFields;
}

interface Props {
  editing: Editing;
  protocols: Protocol[];
  credentials: ProviderCredential[];
  onClose: () => void;
}

export function ProfileDialog({ editing: { id, fields }, protocols, credentials, onClose }: Props) {
  const { t } = useTranslation(["profiles", "common"]);
  const form = useForm(draftOf(fields));
  const { values, bind, set } = form;
  const save = useMutation({
    mutationFn: (body: ProfileFields) =>
      id
        ? client.PUT("/api/v1/profiles/{profile}", { params: { path: { profile: id } }, body })
        : client.POST("/api/v1/profiles", { body }),
    onSuccess(_, { name }) {
      toast(t("saved", { name }));
      onClose();
    },
  });

  const protocol = protocols.find(({ name }) => name === values.protocol) ?? protocols[0];
  if (!protocol) return null;
  const fitting = credentials.filter(({ kind }) => kind === protocol.credential_kind);
  const usualURL = fitting.find(({ name }) => name === values.credential)?.base_url || protocol.base_url;

  function chooseProtocol(name: string) {
    const next = protocols.find((each) => each.name === name);
    if (next) set({ protocol: name, credential: usualCredential(next, credentials), base_url: "" });
  }

  return (
    <FormDialog
      wide
      title={id ? t("edit", { name: fields.name }) : t("add")}
      description={id && t("editHint")}
      action={t("common:save")}
      state={save}
      onClose={onClose}
      onSubmit={() => save.mutate(fieldsOf(values, protocol))}
    >
      <Grid min={240} gap={3}>
        <Field label={t("common:name")}>
          <Input {...bind("name")} required />
        </Field>
        <Field label={t("protocol")}>
          <Select value={protocol.name} onChange={(event) => chooseProtocol(event.target.value)}>
            {protocols.map(({ name, title }) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </Select>
        </Field>
        <Field label={t("model")} hint={t("modelHint")}>
          <Input {...bind("model")} required />
        </Field>
        {protocol.credential_kind && (
          <Field
            label={t("credential")}
            optional={protocol.self_hosted}
            hint={fitting.length === 0 && !protocol.self_hosted && t("noCredential")}
          >
            <Select
              required={!protocol.self_hosted}
              value={values.credential}
              onChange={(event) =>
                set({ credential: event.target.value, base_url: event.target.value ? "" : values.base_url })
              }
            >
              <option value="">{t("common:none")}</option>
              {fitting.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
        )}
      </Grid>
      {protocol.takes_base_url && (
        <Field label={t("baseURL")} optional={!protocol.needs_base_url || Boolean(usualURL)}>
          <Input
            {...bind("base_url")}
            type="url"
            required={protocol.needs_base_url && !usualURL}
            placeholder={usualURL}
          />
        </Field>
      )}
      {!protocol.available && <Notice tone="warn">{t("noProgram", { program: protocol.program })}</Notice>}
      <ParameterFields form={form} protocol={protocol} />
    </FormDialog>
  );
}
