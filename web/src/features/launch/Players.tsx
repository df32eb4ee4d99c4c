import { useTranslation } from "react-i18next";
import type { Form } from "@/lib/useForm";
import { LinkButton } from "@/ui/Button";
import { Checkbox, Segmented } from "@/ui/Choice";
import { Field, Input, Select } from "@/ui/Field";
import { Grid } from "@/ui/Layout";
import { Notice } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import { type Catalog, type Draft, resolve } from "./draft";
import styles from "./Launch.module.css";

interface Props {
  form: Form<Draft>;
  catalog: Catalog;
}

export function Players({ form, catalog }: Props) {
  const { t } = useTranslation(["launch", "common"]);
  const { values, bind, set } = form;
  const { agents } = resolve(catalog, values.target);
  const several = values.players === "models" && values.profiles.length > 1;
  return (
    <Panel title={t("players.title")}>
      <Segmented
        label={t("players.title")}
        value={values.players}
        onChange={(players) => set({ players })}
        options={[
          { value: "models", label: t("players.models") },
          { value: "builtIn", label: t("players.builtIn") },
        ]}
      />
      {values.players === "models" ? (
        <Models form={form} catalog={catalog} />
      ) : (
        <Field label={t("players.agent")} hint={agents.find(({ name }) => name === values.agent)?.summary}>
          <Select {...bind("agent")}>
            {agents.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
            <option value="external">{t("players.external")}</option>
          </Select>
        </Field>
      )}
      <Grid min={220}>
        <Field optional label={t("players.judge")} hint={t("players.judgeHint")}>
          <Select {...bind("judge")}>
            <option value="">{t("common:none")}</option>
            {catalog.profiles.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
        <Field optional label={t("players.label")} hint={t(several ? "players.labelOfEach" : "players.labelHint")}>
          <Input {...bind("label")} maxLength={200} disabled={several} />
        </Field>
      </Grid>
    </Panel>
  );
}

function Models({ form: { values, set }, catalog }: Props) {
  const { t } = useTranslation("launch");
  if (catalog.profiles.length === 0) {
    return (
      <Notice
        actions={
          <LinkButton small to="/profiles" search={{ add: true }}>
            {t("players.addProfile")}
          </LinkButton>
        }
      >
        {t("players.noProfiles")}
      </Notice>
    );
  }
  const toggle = (id: string, on: boolean) =>
    set({ profiles: on ? [...values.profiles, id] : values.profiles.filter((other) => other !== id) });
  return (
    <div role="group" aria-label={t("players.models")} className={styles.models}>
      {catalog.profiles.map(({ id, name, model }) => (
        <Checkbox
          key={id}
          label={name}
          hint={model}
          checked={values.profiles.includes(id)}
          onChange={(event) => toggle(id, event.target.checked)}
        />
      ))}
    </div>
  );
}
