import { CircleCheck, CircleDot, CircleMinus, CirclePlus, CircleX } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { AnalysisErrorCount, AnalysisRubric, AnalysisTraitScore } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Status } from "@/ui/Badge";
import { Disclosure } from "@/ui/Disclosure";
import { Grid } from "@/ui/Layout";
import { Meter } from "@/ui/Meter";
import { Panel } from "@/ui/Panel";
import { Finding, Findings } from "../Findings";
import { useName } from "../useName";

export function Profile({ traits }: { traits: AnalysisTraitScore[] }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const name = useName();
  const signals = traits.flatMap(({ trait, signals }) => signals.map((signal) => ({ trait, ...signal })));
  return (
    <Panel title={t("behaviour.profile")}>
      <Grid min={190}>
        {traits.map(({ trait, value }) => (
          <Meter
            key={trait}
            label={name("trait", trait)}
            value={value ?? 0}
            max={1}
            text={value === null ? t("behaviour.unmeasured") : format.percent(value)}
          />
        ))}
      </Grid>
      {signals.length > 0 && (
        <Disclosure summary={t("behaviour.signals")}>
          <Findings>
            {signals.map(({ trait, text, earned, of, events }, index) => (
              <Finding
                key={index}
                icon={earned < of ? CircleDot : CircleCheck}
                tone={earned < of ? "warn" : "good"}
                title={text}
                why={name("trait", trait)}
                events={events}
                value={`${format.number(earned)} / ${format.number(of)}`}
              />
            ))}
          </Findings>
        </Disclosure>
      )}
    </Panel>
  );
}

export function Errors({ errors }: { errors: AnalysisErrorCount[] }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const name = useName();
  const made = errors.filter(({ count }) => count);
  const unwatched = errors.filter(({ count }) => count === null).map(({ kind }) => name("mistake", kind));
  return (
    <Panel title={t("behaviour.errors")}>
      {made.length === 0 ? (
        <Status tone="good" icon={CircleCheck}>
          {t("behaviour.noErrors")}
        </Status>
      ) : (
        <Findings>
          {made.map(({ kind, count, events }) => (
            <Finding
              key={kind}
              icon={CircleX}
              tone="bad"
              title={name("mistake", kind)}
              events={events}
              value={format.number(count)}
            />
          ))}
        </Findings>
      )}
      {unwatched.length > 0 && (
        <p className="muted small">{t("behaviour.unwatched", { kinds: format.list(unwatched) })}</p>
      )}
    </Panel>
  );
}

export function Rubric({ rubric: { lines, total } }: { rubric: AnalysisRubric }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  return (
    lines.length > 0 && (
      <Panel
        title={t("behaviour.rubric")}
        description={t("behaviour.rubricHint")}
        actions={<strong className="numeric">{format.signed(total)}</strong>}
      >
        <Findings>
          {lines.map(({ id, text, weight, events }) => (
            <Finding
              key={id}
              icon={weight > 0 ? CirclePlus : CircleMinus}
              tone={weight > 0 ? "good" : "bad"}
              title={text}
              events={events}
              value={format.signed(weight)}
            />
          ))}
        </Findings>
      </Panel>
    )
  );
}
