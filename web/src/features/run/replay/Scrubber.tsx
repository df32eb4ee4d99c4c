import { ChevronLeft, ChevronRight, GitFork, Pause, Play } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import type { RunDetail } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Button, IconButton } from "@/ui/Button";
import { Row } from "@/ui/Layout";
import type { Step } from "../steps";
import { ForkDialog } from "./ForkDialog";
import styles from "./Scrubber.module.css";

const playMs = 250;

interface Props {
  run: RunDetail;
  steps: Step[];
  index: number;
  onChoose: (index: number) => void;
}

export function Scrubber({ run, steps, index, onChoose }: Props) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const [playing, setPlaying] = useState(false);
  const [forkAt, setForkAt] = useState<number>();
  const last = steps.length - 1;
  const { turn, active_ms: elapsed } = steps[index] as Step;
  const where = `${t("replay.turn", { turn, turns: run.usage.turns })} · ${format.duration(elapsed / 1000)}`;

  const advance = useEffectEvent(() => (index < last ? onChoose(index + 1) : setPlaying(false)));
  useEffect(() => {
    if (!playing) return;
    const timer = setInterval(() => advance(), playMs);
    return () => clearInterval(timer);
  }, [playing]);
  function togglePlay() {
    if (!playing && index === last) onChoose(0);
    setPlaying(!playing);
  }

  return (
    <div className={styles.scrubber}>
      <Row gap={1}>
        <IconButton
          small
          icon={playing ? Pause : Play}
          label={t(playing ? "replay.stop" : "replay.play")}
          onClick={togglePlay}
        />
        <IconButton
          small
          icon={ChevronLeft}
          label={t("replay.previous")}
          onClick={() => onChoose(Math.max(0, index - 1))}
        />
        <IconButton small icon={ChevronRight} label={t("replay.next")} onClick={() => onChoose(index + 1)} />
      </Row>
      <div className={styles.track}>
        <Marks steps={steps} />
        <input
          type="range"
          aria-label={t("replay.position")}
          aria-valuetext={where}
          max={last}
          value={index}
          onChange={(event) => onChoose(event.target.valueAsNumber)}
        />
      </div>
      <span className={styles.where}>{where}</span>
      {run.actions.includes("fork") && (
        <Button small icon={GitFork} onClick={() => setForkAt(turn)}>
          {t("fork.open")}
        </Button>
      )}
      {forkAt !== undefined && <ForkDialog run={run} turn={forkAt} onClose={() => setForkAt(undefined)} />}
    </div>
  );
}

/** Ticks where the agent wrote, reasoned in its ledger, or was refused. */
function Marks({ steps }: { steps: Step[] }) {
  const paths = useMemo(() => {
    const ticks = (marks: (step: Step) => unknown) => steps.map((step, x) => (marks(step) ? `M${x} 0v1` : "")).join("");
    return {
      accent: ticks((step) => step.tool === "record_hypothesis"),
      warn: ticks((step) => step.changes),
      bad: ticks((step) => step.failed),
    };
  }, [steps]);
  return (
    <svg aria-hidden viewBox={`0 0 ${Math.max(1, steps.length - 1)} 1`} preserveAspectRatio="none">
      {Object.entries(paths).map(([tone, path]) => (
        <path key={tone} data-tone={tone} d={path} />
      ))}
    </svg>
  );
}
