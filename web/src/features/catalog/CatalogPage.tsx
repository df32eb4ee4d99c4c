import { Link } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { DataTable, TwoLines } from "@/ui/DataTable";
import { Page, PageHeader } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Loaded } from "@/ui/States";
import { Calibrated } from "./Calibrated";
import { SuitePanel } from "./SuitePanel";

export default function CatalogPage() {
  const { t } = useTranslation("catalog");
  const format = useFormat();
  const scenarios = api.useQuery("get", "/api/v1/scenarios");
  const suites = api.useQuery("get", "/api/v1/suites");
  return (
    <Page>
      <PageHeader title={t("title")} description={t("description")} />
      <Panel flush>
        <Loaded query={scenarios}>
          {(list) => (
            <DataTable
              caption={t("scenarios")}
              rows={list.scenarios}
              rowKey={({ name }) => name}
              columns={[
                {
                  header: t("scenario"),
                  kind: "title",
                  cell: ({ name, version }) => (
                    <TwoLines below={version}>
                      <Link to="/scenarios/$name" params={{ name }} className="numeric">
                        {name}
                      </Link>
                    </TwoLines>
                  ),
                },
                { header: t("asks"), kind: "prose", cell: ({ summary }) => summary },
                { header: t("points"), kind: "number", cell: ({ max_score }) => format.number(max_score) },
                { header: t("passBar"), cell: ({ calibration }) => <Calibrated state={calibration} /> },
              ]}
            />
          )}
        </Loaded>
      </Panel>
      <Loaded query={suites}>
        {(list) => list.suites.map((suite) => <SuitePanel key={suite.suite} suite={suite} />)}
      </Loaded>
    </Page>
  );
}
