import { Clock, Scale } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { AnalysisResources, AnalysisToolUsage } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { DataTable } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import { EventLink } from "../EventLinks";
import { Finding, Findings } from "../Findings";
import { typeKey } from "../steps";

export function Tools({ tools }: { tools: AnalysisToolUsage[] }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  return (
    tools.length > 0 && (
      <Panel flush title={t("resources.tools")}>
        <DataTable
          caption={t("resources.tools")}
          rows={tools.toSorted((a, b) => b.calls - a.calls)}
          rowKey={({ tool }) => tool}
          columns={[
            {
              header: t("resources.tool"),
              kind: "title",
              cell: ({ tool, events: [first = 1] }) => (
                <EventLink seq={first}>
                  <code>{tool}</code>
                </EventLink>
              ),
            },
            { header: t("resources.calls"), kind: "number", cell: ({ calls }) => format.number(calls) },
            { header: t("event.refused"), kind: "number", cell: ({ refused }) => format.number(refused) },
            { header: t("resources.time"), kind: "number", cell: ({ seconds }) => format.duration(seconds) },
            { header: t("resources.output"), kind: "number", cell: (tool) => format.bytes(tool.output_bytes) },
          ]}
        />
      </Panel>
    )
  );
}

export function Ledger({ resources: { entries, judge } }: { resources: AnalysisResources }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  return (
    <Panel title={t("resources.ledger")}>
      {entries.length === 0 && !judge && <p className="muted">{t("resources.quiet")}</p>}
      {(entries.length > 0 || judge) && (
        <Findings>
          {entries.map(({ event, type, text, active_seconds: seconds }) => (
            <Finding
              key={event}
              icon={Clock}
              tone="neutral"
              title={t(`types.${typeKey(type)}`)}
              why={text}
              events={[event]}
              value={format.duration(seconds)}
            />
          ))}
          {judge && (
            <Finding
              icon={Scale}
              tone="neutral"
              title={t("review.title")}
              why={t("resources.judge", {
                requests: judge.requests,
                input: format.compact(judge.input_tokens),
                output: format.compact(judge.output_tokens),
              })}
              events={[judge.event]}
            />
          )}
        </Findings>
      )}
    </Panel>
  );
}
