import { Bot, CornerDownRight } from "lucide-react";
import { Fragment } from "react";
import { useTranslation } from "react-i18next";
import type { AnalysisAgentGraph } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { Panel } from "@/ui/Panel";
import { Finding, Findings } from "../Findings";

const mostTasks = 20;

export function Agents({ graph }: { graph: AnalysisAgentGraph }) {
  const { t } = useTranslation("run");
  return (
    <Panel title={t("agents.title")}>
      <Findings>
        <Branch graph={graph} depth={0} />
      </Findings>
    </Panel>
  );
}

/** The agents that one spawned, each with the tasks that it was handed. */
function Branch({ graph, parent, depth }: { graph: AnalysisAgentGraph; parent?: string; depth: number }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  return graph.nodes
    .filter((node) => node.parent === parent)
    .map(({ agent, role, event, usage }) => {
      const tasks = graph.edges.filter(({ kind, to }) => kind === "delegation" && to === agent);
      const indent = Math.min(depth, 5);
      return (
        <Fragment key={agent}>
          <Finding
            depth={indent}
            icon={Bot}
            tone="accent"
            title={
              <>
                <strong>{agent}</strong> <Badge>{parent ? role : t("agents.executor")}</Badge>
              </>
            }
            why={t("agents.usage", {
              turns: usage.turns,
              calls: usage.tool_calls,
              time: format.duration(usage.active_seconds),
            })}
            events={[event, ...tasks.slice(mostTasks).map((task) => task.event)]}
          />
          {tasks.slice(0, mostTasks).map(({ event, from, task }) => (
            <Finding
              key={event}
              depth={indent + 1}
              icon={CornerDownRight}
              tone="neutral"
              title={task}
              why={t("agents.from", { agent: from })}
              events={[event]}
            />
          ))}
          <Branch graph={graph} parent={agent} depth={depth + 1} />
        </Fragment>
      );
    });
}
