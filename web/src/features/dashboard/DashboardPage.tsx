import { Link } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { RunCounts } from "@/api/schema";
import { OutcomeBar, OutcomeLinks } from "@/features/runs/Outcomes";
import { hasActive, pollEvery } from "@/features/runs/polling";
import { RunTable } from "@/features/runs/RunTable";
import { useFormat } from "@/i18n/format";
import { LinkButton } from "@/ui/Button";
import { WithAside } from "@/ui/Layout";
import { Page, PageHeader } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Stat, Stats } from "@/ui/Stat";
import { Loaded } from "@/ui/States";
import { RecentBatches } from "./RecentBatches";
import { RecentScores } from "./RecentScores";
import { Welcome } from "./Welcome";

export default function DashboardPage() {
  const { t } = useTranslation("dashboard");
  const counts = api.useQuery("get", "/api/v1/runs/counts", undefined, {
    refetchInterval: (query) => pollEvery(hasActive(query.state.data)),
  });
  return (
    <Page>
      <PageHeader
        title={t("title")}
        actions={
          Boolean(counts.data?.total) && (
            <LinkButton to="/runs/new" variant="primary" icon={Plus}>
              {t("newRun")}
            </LinkButton>
          )
        }
      />
      <Loaded query={counts}>{(data) => (data.total === 0 ? <Welcome /> : <Overview counts={data} />)}</Loaded>
    </Page>
  );
}

function Overview({ counts }: { counts: RunCounts }) {
  const { t } = useTranslation("dashboard");
  const format = useFormat();
  const refetchInterval = pollEvery(hasActive(counts));
  const slots = api.useQuery("get", "/api/v1/slots").data?.slots;
  const recent = api.useQuery("get", "/api/v1/runs", { params: { query: { limit: 8 } } }, { refetchInterval });
  const graded = counts.completed + counts.gave_up + counts.budget_exhausted;
  return (
    <>
      <Stats>
        <Stat label={t("runs")} value={format.number(counts.total)} note={t("graded", { graded })} />
        <Stat
          label={t("passRate")}
          value={format.percent(graded > 0 ? counts.passed / graded : null)}
          note={t("passedOf", { passed: counts.passed, graded })}
        />
        <Stat
          label={t("running")}
          value={format.number(counts.running)}
          note={slots !== undefined && t("queue", { queued: counts.queued, count: slots })}
        />
        <Stat label={t("stopped")} value={format.number(counts.paused + counts.interrupted)} note={t("stoppedNote")} />
      </Stats>
      <WithAside
        aside={
          <>
            <Panel title={t("outcomes")}>
              <OutcomeBar counts={counts} />
              <OutcomeLinks counts={counts} />
            </Panel>
            <RecentBatches refetchInterval={refetchInterval} />
          </>
        }
      >
        <RecentScores refetchInterval={refetchInterval} />
        <Panel flush title={t("recentRuns")} actions={<Link to="/runs">{t("allRuns")}</Link>}>
          <Loaded query={recent}>{({ runs }) => <RunTable brief runs={runs} />}</Loaded>
        </Panel>
      </WithAside>
    </>
  );
}
