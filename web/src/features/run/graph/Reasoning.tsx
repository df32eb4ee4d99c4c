import { CircleCheck, CircleX, Lock } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { AnalysisCoverage, RunDetail, ScenarioTruthNode } from "@/api/schema";
import { Badge } from "@/ui/Badge";
import { Panel } from "@/ui/Panel";
import { Empty, Loaded } from "@/ui/States";
import { Finding, Findings } from "../Findings";
import { useRunPath } from "../place";
import { useName } from "../useName";
import { Hypotheses } from "./Hypotheses";
import styles from "./Reasoning.module.css";

export default function Reasoning({ run }: { run: RunDetail }) {
  const { t } = useTranslation("run");
  const query = api.useQuery("get", "/api/v1/runs/{run}/graph", useRunPath());
  const coverage = query.data?.coverage;
  return (
    <div className={styles.columns}>
      <Hypotheses />
      <Panel
        title={t("truth.title")}
        actions={coverage && <span className="small numeric">{t("truth.covered", { ...coverage })}</span>}
      >
        <Loaded query={query}>
          {() =>
            coverage ? (
              <Truth coverage={coverage} />
            ) : (
              <Empty icon={Lock} title={t(run.score === null ? "truth.sealed" : "truth.none")} />
            )
          }
        </Loaded>
      </Panel>
    </div>
  );
}

/** Puts each node below the first one that explains it. */
function asTree(nodes: ScenarioTruthNode[], parent?: string, depth = 0): { node: ScenarioTruthNode; depth: number }[] {
  return nodes.flatMap((node, index) =>
    node.follows?.[0] === parent ? [{ node, depth }, ...asTree(nodes.slice(index + 1), node.id, depth + 1)] : [],
  );
}

function Truth({ coverage }: { coverage: AnalysisCoverage }) {
  const { t } = useTranslation("run");
  const name = useName();
  return (
    <Findings>
      {asTree(coverage.nodes).map(({ node, depth }) => (
        <Finding
          key={node.id}
          depth={Math.min(depth, 4)}
          icon={node.covered ? CircleCheck : CircleX}
          tone={node.covered ? "good" : "bad"}
          verdict={t(node.covered ? "truth.yes" : "truth.no")}
          title={
            <>
              <code>{node.id}</code> <Badge>{name("nodeKind", node.kind)}</Badge>
            </>
          }
          why={node.why ?? (node.hypothesis && t("truth.by", { hypothesis: node.hypothesis }))}
          events={node.events}
        />
      ))}
    </Findings>
  );
}
