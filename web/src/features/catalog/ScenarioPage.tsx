import { getRouteApi, Link } from "@tanstack/react-router";
import { CircleDashed, List, Play } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { ScenarioDetail } from "@/api/schema";
import { Badge } from "@/ui/Badge";
import { LinkButton } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Page, PageHeader } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Empty, Loaded } from "@/ui/States";
import { Tabs } from "@/ui/Tabs";
import { AuditMatrix } from "./AuditMatrix";
import { Calibrated } from "./Calibrated";
import { CalibrationRecord } from "./CalibrationRecord";
import { Overview } from "./Overview";
import { scenarioTabs } from "./routes";
import { Sample } from "./Sample";

const route = getRouteApi("/app/scenarios/$name");

export default function ScenarioPage() {
  const { t } = useTranslation("catalog");
  const { name } = route.useParams();
  const query = api.useQuery("get", "/api/v1/scenarios/{scenario}", { params: { path: { scenario: name } } });
  const { data } = query;
  return (
    <Page>
      <PageHeader
        title={name}
        parent={<Link to="/scenarios">{t("title")}</Link>}
        description={data?.summary}
        badges={
          data && (
            <>
              <Badge>{data.version}</Badge>
              <Calibrated state={data.calibration} />
            </>
          )
        }
        actions={
          data && (
            <>
              <LinkButton icon={List} to="/runs" search={{ scenario: name }}>
                {t("itsRuns")}
              </LinkButton>
              <LinkButton variant="primary" icon={Play} to="/runs/new" search={{ target: name }}>
                {t("run")}
              </LinkButton>
            </>
          )
        }
      />
      <Loaded query={query}>{(scenario) => <Sections scenario={scenario} />}</Loaded>
    </Page>
  );
}

function Sections({ scenario }: { scenario: ScenarioDetail }) {
  const { t } = useTranslation("catalog");
  const [{ tab = "overview" }, navigate] = [route.useSearch(), route.useNavigate()];
  const { record } = scenario;
  const recorded = tab === "audit" || tab === "calibration";
  return (
    <Tabs
      label={t("sections")}
      value={tab}
      tabs={scenarioTabs.map((value) => ({ value, label: t(`tabs.${value}`) }))}
      onChange={(next) => void navigate({ search: { tab: next }, replace: true, resetScroll: false })}
    >
      {tab === "overview" && <Overview scenario={scenario} />}
      {tab === "task" && <Sample name={scenario.name} />}
      {recorded && !record && (
        <Panel>
          <Empty icon={CircleDashed} title={t("noRecord")} description={t("noRecordHint")} />
        </Panel>
      )}
      {recorded && record && scenario.calibration === "outdated" && (
        <Notice tone="warn">{t("outdated", { version: record.scenario_version })}</Notice>
      )}
      {tab === "audit" && record && <AuditMatrix record={record} />}
      {tab === "calibration" && record && <CalibrationRecord record={record} />}
    </Tabs>
  );
}
