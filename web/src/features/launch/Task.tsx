import { useTranslation } from "react-i18next";
import { fieldError } from "@/api/errors";
import { useIsAdmin } from "@/api/session";
import type { Form } from "@/lib/useForm";
import { Field, Input, Select } from "@/ui/Field";
import { Grid } from "@/ui/Layout";
import { Panel } from "@/ui/Panel";
import { type Catalog, type Draft, resolve } from "./draft";

const splits = ["development", "validation", "held-out"] as const;
const sizes = ["full", "small"] as const;

export function Task({ form, catalog, error }: { form: Form<Draft>; catalog: Catalog; error: unknown }) {
  const { t } = useTranslation(["launch", "common"]);
  const admin = useIsAdmin();
  const { values, bind, set } = form;
  const { suite, scenarios } = resolve(catalog, values.target);
  const secret = Boolean(suite) && values.split === "held-out";

  function choose(target: string) {
    const kept =
      values.agent === "external" || resolve(catalog, target).agents.some(({ name }) => name === values.agent);
    set({ target, agent: kept ? values.agent : "oracle", split: "development" });
  }

  return (
    <Panel title={t("task.title")}>
      <Field label={t("task.target")} hint={suite?.summary ?? scenarios[0]?.summary}>
        <Select value={values.target} onChange={(event) => choose(event.target.value)}>
          <optgroup label={t("task.scenarios")}>
            {catalog.scenarios.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </optgroup>
          <optgroup label={t("task.suites")}>
            {catalog.suites.map(({ suite: name }) => (
              <option key={name}>{name}</option>
            ))}
          </optgroup>
        </Select>
      </Field>
      <Grid min={150}>
        {suite && (
          <Field
            label={t("task.split")}
            hint={t("task.instances", { count: suite.splits[values.split]?.instances ?? 0 })}
          >
            <Select {...bind("split")}>
              {splits.map((split) => (
                <option key={split} value={split} disabled={split === "held-out" && !admin}>
                  {t(`common:splits.${split}`)}
                </option>
              ))}
            </Select>
          </Field>
        )}
        <Field
          label={t("task.seeds")}
          hint={t(secret ? "task.seedsSecret" : suite ? "task.seedsOfSplit" : "task.seedsRandom")}
          error={fieldError(error, "seeds") && t("task.seedsWrong")}
        >
          <Input {...bind("seeds")} disabled={secret} placeholder="1-20,31" />
        </Field>
        <Field label={t("task.repeat")} hint={t("task.repeatHint")}>
          <Input {...bind("repeat")} type="number" required min={1} max={1000} />
        </Field>
        <Field label={t("task.size")} hint={t(`task.sizeHint.${values.size}`)}>
          <Select {...bind("size")}>
            {sizes.map((size) => (
              <option key={size} value={size}>
                {t(`common:sizes.${size}`)}
              </option>
            ))}
          </Select>
        </Field>
      </Grid>
    </Panel>
  );
}
