import { useEffect, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import type { RunDetail } from "@/api/schema";
import { useDebounced } from "@/lib/useDebounced";
import { Stack } from "@/ui/Layout";
import { Panel } from "@/ui/Panel";
import { Loaded } from "@/ui/States";
import { EventView } from "../EventView";
import { Hypotheses } from "../graph/Hypotheses";
import { IncidentPlot } from "../IncidentPlot";
import { route, useGo } from "../place";
import { indexAt, type Step } from "../steps";
import { Transcript } from "../Transcript";
import { useSteps } from "../useSteps";
import { Diff } from "./Diff";
import styles from "./Replay.module.css";
import { Scrubber } from "./Scrubber";

/** While the scrubber moves, only what is already loaded moves with it. */
const settleMs = 80;
/** Browsers limit how often a page may rewrite its URL. */
const rememberMs = 350;

export function Replay({ run }: { run: RunDetail }) {
  return <Loaded query={useSteps()}>{({ steps }) => <Player run={run} steps={steps} />}</Loaded>;
}

/** Holds where the replay stands, which the URL follows. Undefined is the end of the log. */
function usePosition() {
  const { at: linked } = route.useSearch();
  const go = useGo();
  const [moved, setMoved] = useState<{ at?: number }>();
  useEffect(() => {
    if (!moved) return;
    if (moved.at === linked) return setMoved(undefined);
    const timer = setTimeout(() => go(moved, true), rememberMs);
    return () => clearTimeout(timer);
  }, [moved, linked, go]);
  return [moved ? moved.at : linked, (at?: number) => setMoved({ at })] as const;
}

function Player({ run, steps }: { run: RunDetail; steps: Step[] }) {
  const { t } = useTranslation("run");
  const [at, seek] = usePosition();
  const index = useMemo(() => indexAt(steps, at), [steps, at]);
  const step = steps[index] as Step;
  const choose = (next: number) => seek(next >= steps.length - 1 ? undefined : steps[next]?.seq);
  const shown = useDebounced(step.seq, settleMs);
  const written = useDebounced(steps.findLast((each, i) => i <= index && each.changes)?.end ?? 0, settleMs);
  return (
    <>
      <Scrubber run={run} steps={steps} index={index} onChoose={choose} />
      <div className={styles.columns}>
        <Stack>
          <Panel flush title={t("replay.transcript")}>
            <Transcript steps={steps} index={index} onChoose={choose} />
          </Panel>
          <Panel>
            <EventView seq={shown} />
          </Panel>
        </Stack>
        <Stack>
          <IncidentPlot events={steps.at(-1)?.end ?? 1} through={step.end} onPick={seek} />
          <Hypotheses brief through={step.end} />
          <Diff event={written} />
        </Stack>
      </div>
    </>
  );
}
