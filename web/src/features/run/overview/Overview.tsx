import { useTranslation } from "react-i18next";
import type { RunDetail } from "@/api/schema";
import { WithAside } from "@/ui/Layout";
import { Panel } from "@/ui/Panel";
import { Loaded } from "@/ui/States";
import { EventView } from "../EventView";
import { IncidentPlot } from "../IncidentPlot";
import { useGo } from "../place";
import { Transcript } from "../Transcript";
import { useSteps } from "../useSteps";
import { About } from "./About";
import { Budgets } from "./Budgets";
import { Gate } from "./Gate";
import { Harness } from "./Harness";
import { Scorecard } from "./Scorecard";

export function Overview({ run }: { run: RunDetail }) {
  const graded = run.score !== null;
  return (
    <WithAside
      aside={
        <>
          <Budgets run={run} />
          {run.outcome !== "completed" && run.image_digest !== null && <Gate />}
          <About run={run} />
        </>
      }
    >
      {graded ? (
        <Scorecard run={run} />
      ) : (
        <>
          <Harness run={run} />
          <Activity />
          <IncidentPlot events={run.events} />
        </>
      )}
    </WithAside>
  );
}

function Activity() {
  const { t } = useTranslation("run");
  const go = useGo();
  return (
    <Loaded query={useSteps()}>
      {({ steps }) => (
        <>
          <Panel flush title={t("activity")}>
            <Transcript
              tail
              steps={steps}
              index={steps.length - 1}
              onChoose={(index) => go({ tab: "replay", at: steps[index]?.seq })}
            />
          </Panel>
          <Panel>
            <EventView seq={steps.at(-1)?.seq ?? 1} />
          </Panel>
        </>
      )}
    </Loaded>
  );
}
