import { lazy, Suspense } from "react";
import { useTranslation } from "react-i18next";
import type { RunDetail } from "@/api/schema";
import { Page } from "@/ui/Page";
import { Loaded, Loading } from "@/ui/States";
import { Tabs } from "@/ui/Tabs";
import { EventDialog } from "./EventDialog";
import { Overview } from "./overview/Overview";
import { route, useGo } from "./place";
import { Replay } from "./replay/Replay";
import { tabs } from "./routes";
import { RunHeader } from "./RunHeader";
import { Standing } from "./Standing";
import { useLiveRun } from "./useLiveRun";

const views = {
  overview: Overview,
  replay: Replay,
  graph: lazy(() => import("./graph/Reasoning")),
  analysis: lazy(() => import("./analysis/Analysis")),
  report: lazy(() => import("./report/Report")),
};

export default function RunPage() {
  const { runId } = route.useParams();
  return <LiveRun key={runId} id={runId} />;
}

function LiveRun({ id }: { id: string }) {
  return (
    <Page width="full">
      <Loaded query={useLiveRun(id)}>{(run) => <Sections run={run} />}</Loaded>
    </Page>
  );
}

function Sections({ run }: { run: RunDetail }) {
  const { t } = useTranslation("run");
  const { tab = "overview", event } = route.useSearch();
  const go = useGo();
  const View = views[tab];
  return (
    <>
      <RunHeader run={run} />
      <Standing run={run} />
      <Tabs
        label={t("sections")}
        value={tab}
        tabs={tabs.map((value) => ({ value, label: t(`tabs.${value}`) }))}
        onChange={(next) => go({ tab: next })}
      >
        <Suspense fallback={<Loading />}>
          <View run={run} />
        </Suspense>
      </Tabs>
      {event !== undefined && <EventDialog seq={event} />}
    </>
  );
}
