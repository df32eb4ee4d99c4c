import { ListChecks, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { FilterSelect, OwnerFilter } from "@/features/runs/FilterSelect";
import { Button, IconButton } from "@/ui/Button";
import { Row, Stack } from "@/ui/Layout";
import styles from "./Choice.module.css";
import { usePlace } from "./place";
import { type Field, sizes, splits, toggled } from "./search";

/** The labels and batches that are compared, and the filters on their runs. */
export function Chosen({ onChoose }: { onChoose: () => void }) {
  const { t } = useTranslation(["compare", "runs", "common"]);
  const [search, change] = usePlace();
  const played = api.useQuery("get", "/api/v1/runs/facets").data?.scenarios ?? [];
  const catalog = api.useQuery("get", "/api/v1/scenarios").data?.scenarios ?? [];
  // Versions are never pooled, so there must be a way to keep just the present one.
  const versions = catalog.filter(({ name }) => played.includes(name)).map(({ name, version }) => `${name}@${version}`);
  const bind = (key: Exclude<keyof Field, "label" | "batch">) => ({
    value: search[key],
    onChange: (value?: string) => change({ [key]: value }),
  });
  return (
    <Stack gap={3}>
      <Row>
        <Button icon={ListChecks} onClick={onChoose}>
          {t("choose.title")}
        </Button>
        <FilterSelect
          {...bind("scenario")}
          label={t("runs:columns.scenario")}
          any={t("runs:filters.scenario")}
          options={[...played, ...versions].map((name) => [name, name])}
        />
        <FilterSelect
          {...bind("size")}
          label={t("filters.size")}
          any={t("filters.anySize")}
          options={sizes.map((size) => [size, t(`common:sizes.${size}`)])}
        />
        <FilterSelect
          {...bind("split")}
          label={t("filters.split")}
          any={t("filters.anySplit")}
          options={splits.map((split) => [split, t(`common:splits.${split}`)])}
        />
        <OwnerFilter {...bind("owner")} />
      </Row>
      <ul className={styles.chips} aria-label={t("choose.chosen")}>
        {(["label", "batch"] as const).flatMap((kind) =>
          search[kind]?.map((name) => {
            const shown = kind === "batch" ? t("runs:batch.title", { id: name }) : name;
            return (
              <li key={`${kind} ${name}`}>
                <bdi className="truncate" title={shown}>
                  {shown}
                </bdi>
                <IconButton
                  small
                  icon={X}
                  label={t("choose.remove", { name: shown })}
                  onClick={() => change({ [kind]: toggled(search[kind], name) })}
                />
              </li>
            );
          }),
        )}
      </ul>
    </Stack>
  );
}
