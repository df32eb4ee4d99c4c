import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import type { ComponentProps } from "react";
import { useTranslation } from "react-i18next";
import type { Run } from "@/api/schema";
import { useAccount } from "@/api/session";
import { useFormat } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { DataTable, TwoLines } from "@/ui/DataTable";
import { RunScore, RunStatus, Seed } from "@/ui/RunStatus";
import { Time } from "@/ui/Time";
import styles from "./RunTable.module.css";
import type { SortKey } from "./search";

type Props = Pick<ComponentProps<typeof DataTable<Run, SortKey>>, "sort" | "onSort" | "selection" | "empty"> & {
  runs: Run[];
  /** Leaves out what a run spent. */
  brief?: boolean;
};

export function RunTable({ runs, brief, ...table }: Props) {
  const { t } = useTranslation("runs");
  const format = useFormat();
  return (
    <DataTable<Run, SortKey>
      {...table}
      terse
      caption={t("title")}
      rows={runs}
      rowKey={(run) => run.run_id}
      columns={[
        { header: t("columns.label"), kind: "title", sortKey: "label", cell: (run) => <Title run={run} /> },
        { header: t("columns.scenario"), sortKey: "scenario", cell: (run) => <Task run={run} /> },
        { header: t("columns.status"), cell: (run) => <RunStatus run={run} /> },
        { header: t("columns.score"), kind: "number", sortKey: "score", cell: (run) => <RunScore run={run} /> },
        !brief && {
          header: t("columns.calls"),
          kind: "number",
          sortKey: "tool_calls",
          minor: true,
          cell: (run) => format.number(run.usage.tool_calls),
        },
        !brief && {
          header: t("columns.tokens"),
          kind: "number",
          sortKey: "tokens",
          minor: true,
          cell: ({ usage: { input_tokens: input, output_tokens: output } }) =>
            format.compact(input === null || output === null ? null : input + output),
        },
        !brief && {
          header: t("columns.time"),
          kind: "number",
          sortKey: "active_time",
          minor: true,
          cell: (run) => format.duration(run.usage.active_seconds || null),
        },
        {
          header: t("columns.started"),
          kind: "number",
          sortKey: "start",
          cell: (run) => <Started of={run} />,
        },
      ]}
    />
  );
}

export function Owner({ name }: { name: string }) {
  const { t } = useTranslation("runs");
  return (
    <bdi className={styles.owner} title={name}>
      {name || t("commandLine")}
    </bdi>
  );
}

/** When a run or a batch started, and whose it is if it is not the viewer's. */
export function Started({ of }: { of: Pick<Run, "started_at" | "owner" | "owner_name"> }) {
  const own = useAccount()?.id === of.owner;
  return (
    <TwoLines below={!own && <Owner name={of.owner_name} />}>
      <Time value={of.started_at} />
    </TwoLines>
  );
}

function Title({ run }: { run: Run }) {
  const { t } = useTranslation("runs");
  return (
    <TwoLines below={<code>{run.run_id}</code>}>
      <span className={styles.title}>
        <Link to="/runs/$runId" params={{ runId: run.run_id }} className="truncate" title={run.agent}>
          {run.label}
        </Link>
        {run.parent && <Badge>{t("fork")}</Badge>}
        {run.imported && <Badge>{t("imported")}</Badge>}
      </span>
    </TwoLines>
  );
}

function Task({ run }: { run: Run }) {
  const { t } = useTranslation(["runs", "common"]);
  return (
    <TwoLines
      below={
        <span className={clsx("truncate", styles.task)}>
          {t("seed")} <Seed run={run} />
          {run.repeat > 1 && ` · ${t("repeat", { repeat: run.repeat })}`}
          {run.size === "small" && ` · ${t("common:sizes.small")}`}
        </span>
      }
    >
      <span className={clsx("truncate", styles.task)}>{run.scenario}</span>
    </TwoLines>
  );
}
