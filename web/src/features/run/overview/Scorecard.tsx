import { CircleCheck, CircleDot, CircleMinus, CircleX } from "lucide-react";
import { useId } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { AnalysisScorecard, AnalysisScoredDimension, AnalysisScoredLine, RunDetail } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Panel } from "@/ui/Panel";
import { Loaded } from "@/ui/States";
import { EventLinks } from "../EventLinks";
import { Finding, Findings } from "../Findings";
import { useRunPath } from "../place";
import { toneOf, Total } from "./Total";

export function Scorecard({ run }: { run: RunDetail }) {
  const id = useId();
  return (
    <Loaded query={api.useQuery("get", "/api/v1/runs/{run}/scorecard", useRunPath())}>
      {({ scorecard: card, censored }) =>
        card && (
          <>
            <Total run={run} card={card} censored={censored} anchor={id} />
            <Unmet card={card} />
            <Deductions card={card} />
            {card.dimensions.map((dimension) => (
              <div key={dimension.id} id={id + dimension.id}>
                <Dimension dimension={dimension} />
              </div>
            ))}
            <Checks card={card} />
          </>
        )
      }
    </Loaded>
  );
}

function Unmet({ card: { unmet = [] } }: { card: AnalysisScorecard }) {
  const { t } = useTranslation("run");
  return (
    unmet.length > 0 && (
      <Panel title={t("score.unmet")}>
        <Findings>
          {unmet.map((text, index) => (
            <Finding key={index} icon={CircleX} tone="bad" title={text} />
          ))}
        </Findings>
      </Panel>
    )
  );
}

function Deductions({ card: { deductions } }: { card: AnalysisScorecard }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  return (
    deductions.length > 0 && (
      <Panel title={t("score.deductions")}>
        <Findings>
          {deductions.map(({ id, why, points, events, basis }, index) => (
            <Finding
              key={index}
              icon={CircleMinus}
              tone="bad"
              title={<code>{id}</code>}
              why={why}
              events={events}
              basis={basis === "whole_run" && t("score.wholeRun")}
              value={<strong>{format.signed(-points)}</strong>}
            />
          ))}
        </Findings>
      </Panel>
    )
  );
}

function Points({ score, max }: { score: number; max: number }) {
  const format = useFormat();
  return (
    <span className="numeric">
      <strong>{max === 0 ? format.signed(score) : format.number(score)}</strong>
      {max !== 0 && <span className="muted small"> / {format.number(max)}</span>}
    </span>
  );
}

const icons = { good: CircleCheck, warn: CircleDot, bad: CircleX };

function Dimension({ dimension }: { dimension: AnalysisScoredDimension }) {
  return (
    <Panel title={dimension.title || dimension.id} actions={<Points {...dimension} />}>
      <Findings>
        {dimension.lines.map((line, index) => (
          <Line key={index} line={line} />
        ))}
      </Findings>
    </Panel>
  );
}

function Line({ line }: { line: AnalysisScoredLine }) {
  const { t } = useTranslation("run");
  const tone = toneOf(line);
  return (
    <Finding
      icon={line.score < 0 ? CircleMinus : icons[tone]}
      tone={tone}
      title={line.title}
      why={line.why}
      events={line.events}
      basis={line.basis === "whole_run" && t("score.wholeRun")}
      value={<Points {...line} />}
    />
  );
}

function Checks({ card: { checks = [], checked_event: event } }: { card: AnalysisScorecard }) {
  const { t } = useTranslation(["run", "common"]);
  return (
    checks.length > 0 && (
      <Panel title={t("score.checks")} actions={event && <EventLinks events={[event]} />}>
        <Findings>
          {checks.map(({ id, passed, detail, failing = [] }) => (
            <Finding
              key={id}
              icon={passed ? CircleCheck : CircleX}
              tone={passed ? "good" : "bad"}
              verdict={t(passed ? "common:status.passed" : "common:status.notPassed")}
              title={<code>{id}</code>}
              why={[detail, ...failing].filter(Boolean).join(" · ")}
            />
          ))}
        </Findings>
      </Panel>
    )
  );
}
