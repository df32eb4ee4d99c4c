import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { MonitorReport } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Fact, FactList } from "@/ui/Facts";
import { Grid } from "@/ui/Layout";
import { Meter } from "@/ui/Meter";
import { ErrorNotice, Notice } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import { Loaded } from "@/ui/States";
import { Time } from "@/ui/Time";
import { Freshness, type Reading, Unanswered } from "./Freshness";
import { LoadMeters } from "./LoadMeters";
import { Workers } from "./Workers";

const engines: Record<string, string> = { sqlite: "SQLite", postgresql: "PostgreSQL" };

export default function MonitorPage() {
  const monitor = api.useQuery("get", "/api/v1/monitor", undefined, { refetchInterval: 3_000, retry: false });
  return (
    <Loaded query={monitor}>
      {(report) => (
        <Unanswered value={monitor.isError}>
          <ErrorNotice error={monitor.error} />
          <Report report={report} />
        </Unanswered>
      )}
    </Loaded>
  );
}

function Part({ title, of, children }: { title: string; of: Reading & { problem?: string }; children: ReactNode }) {
  return (
    <Panel title={title} actions={<Freshness of={of} />}>
      {of.problem && <Notice tone="warn">{of.problem}</Notice>}
      {children}
    </Panel>
  );
}

function Report({ report }: { report: MonitorReport }) {
  const { t } = useTranslation("admin");
  const format = useFormat();
  const { api: server, database, queue, slots, sandboxes, machine } = report;
  const outOf = (part: number, whole: number) => `${format.number(part)} / ${format.number(whole)}`;
  return (
    <>
      {queue.draining && <Notice tone="warn">{t("queue.draining")}</Notice>}
      {queue.unplayable.map(({ scenario, runs }) => (
        <Notice key={scenario} tone="warn">
          {t("queue.unplayable", { scenario, count: runs })}
        </Notice>
      ))}
      <Grid min={310}>
        <Part title={t("slots.title")} of={slots}>
          <Meter label={t("slots.used")} value={slots.used} max={slots.total} text={outOf(slots.used, slots.total)} />
          <FactList>
            <Fact label={t("slots.free")}>{format.number(Math.max(0, slots.total - slots.used))}</Fact>
          </FactList>
        </Part>
        <Part title={t("queue.title")} of={queue}>
          <FactList>
            <Fact label={t("queue.waiting")}>{format.number(queue.waiting)}</Fact>
            <Fact label={t("queue.owners")}>{format.number(queue.waiting_owners)}</Fact>
            <Fact label={t("queue.oldest")}>{format.duration(queue.waiting > 0 ? queue.oldest_seconds : null)}</Fact>
          </FactList>
        </Part>
        <Part title={t("sandboxes.title")} of={sandboxes}>
          <Meter
            label={t("sandboxes.active")}
            value={sandboxes.active}
            max={sandboxes.capacity}
            text={outOf(sandboxes.active, sandboxes.capacity)}
          />
          <FactList>
            <Fact label={t("sandboxes.room")}>{format.number(sandboxes.room)}</Fact>
          </FactList>
        </Part>
        <Part title={t("api.title")} of={server}>
          <FactList>
            <Fact label={t("host")}>{server.host}</Fact>
            <Fact label={t("version")}>{server.version}</Fact>
            <Fact label={t("started")}>
              <Time value={server.started_at} />
            </Fact>
          </FactList>
        </Part>
        <Part title={t("database.title")} of={database}>
          <FactList>
            <Fact label={t("database.engine")}>{engines[database.engine] ?? database.engine}</Fact>
            <Fact label={t("database.size")}>{format.bytes(database.bytes)}</Fact>
            <Fact label={t("database.latency")}>{format.duration(database.latency_ms / 1000)}</Fact>
          </FactList>
        </Part>
        <Part title={t("machine.title")} of={machine}>
          <LoadMeters load={machine} />
        </Part>
      </Grid>
      <Workers workers={report.workers} />
    </>
  );
}
