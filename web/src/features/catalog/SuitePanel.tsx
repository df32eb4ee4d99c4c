import { Link } from "@tanstack/react-router";
import { FlaskConical, Play } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { SuiteCoverage, SuiteEntryCoverage } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { LinkButton } from "@/ui/Button";
import { type Column, DataTable } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";

const splits = ["development", "validation", "held-out"] as const;

/** A suite's coverage: how many instances each split has of each scenario. */
export function SuitePanel({ suite }: { suite: SuiteCoverage }) {
  const { t } = useTranslation(["catalog", "common"]);
  const format = useFormat();
  const title = t("suite.title", { name: suite.suite, version: suite.suite_version });
  const totals = [
    t("suite.families", { count: suite.families }),
    t("suite.scenarios", { count: suite.scenarios }),
    t("suite.instances", { count: suite.instances }),
  ];
  return (
    <Panel
      flush
      title={title}
      description={suite.summary}
      actions={
        <>
          {suite.experimental && (
            <Badge tone="warn" icon={FlaskConical} title={t("suite.experimentalHint")}>
              {t("suite.experimental")}
            </Badge>
          )}
          <LinkButton small icon={Play} to="/runs/new" search={{ target: suite.suite }}>
            {t("suite.run")}
          </LinkButton>
        </>
      }
      footer={
        <>
          <span className="muted small">{totals.join(" · ")}</span>
          {suite.missing.length > 0 && (
            <span className="muted small">{t("suite.missing", { why: suite.missing.join("; ") })}</span>
          )}
        </>
      }
    >
      <DataTable
        caption={title}
        rows={suite.entries}
        rowKey={({ scenario }) => scenario}
        columns={[
          {
            header: t("scenario"),
            kind: "title",
            cell: ({ scenario: name }) => (
              <Link to="/scenarios/$name" params={{ name }}>
                {name}
              </Link>
            ),
          },
          { header: t("suite.family"), cell: ({ family }) => family },
          ...splits.map((split): Column<SuiteEntryCoverage> => ({
            header: t(`common:splits.${split}`),
            kind: "number",
            cell: ({ instances }) => format.number(instances[split] ?? 0),
          })),
        ]}
      />
    </Panel>
  );
}
