import type { AnalysisEvidenceVersion, AnalysisRevision, ReplayGraph } from "@/api/schema";

export const heights = { hypothesis: 62, evidence: 28, gap: 8 };

export interface Laid {
  hypotheses: { id: string; y: number; now: AnalysisRevision; revisions: AnalysisRevision[] }[];
  evidence: { id: string; y: number; now: AnalysisEvidenceVersion }[];
  /** Each runs between the middles of a hypothesis and a piece of evidence. */
  edges: { hypothesis: string; evidence: string; refutes: boolean; from: number; to: number }[];
  height: number;
}

/**
 * Lays out the graph as it stood after an event. Evidence stands beside the first hypothesis that it bears
 * on, so that most edges are short and few cross.
 */
export function layOut(graph: Pick<ReplayGraph, "hypotheses" | "evidence">, through: number): Laid {
  const laid: Laid = { hypotheses: [], evidence: [], edges: [], height: 0 };
  const known = graph.hypotheses.flatMap(({ id, revisions: all }) => {
    const revisions = all.filter(({ event }) => event <= through);
    const now = revisions.at(-1);
    return now ? [{ id, now, revisions }] : [];
  });
  const ids = new Set(known.map(({ id }) => id));
  const groups = new Map<string | undefined, Omit<Laid["evidence"][number], "y">[]>();
  for (const { id, versions } of graph.evidence) {
    const now = versions.findLast(({ event }) => event <= through);
    if (!now) continue;
    const home = [...(now.supports ?? []), ...(now.refutes ?? [])].find((hypothesis) => ids.has(hypothesis));
    groups.set(home, [...(groups.get(home) ?? []), { id, now }]);
  }

  const middles = new Map<string, number>();
  for (const hypothesis of [...known, undefined]) {
    const group = groups.get(hypothesis?.id) ?? [];
    const [left, right] = [hypothesis ? heights.hypothesis : 0, group.length * heights.evidence];
    const band = Math.max(left, right);
    if (band === 0) continue;
    const top = laid.height && laid.height + heights.gap;
    if (hypothesis) {
      laid.hypotheses.push({ ...hypothesis, y: top + (band - left) / 2 });
      middles.set(hypothesis.id, top + band / 2);
    }
    laid.evidence.push(
      ...group.map((each, row) => ({ ...each, y: top + (band - right) / 2 + row * heights.evidence })),
    );
    laid.height = top + band;
  }

  for (const { id, y, now } of laid.evidence) {
    for (const side of ["supports", "refutes"] as const) {
      for (const hypothesis of now[side] ?? []) {
        const from = middles.get(hypothesis);
        if (from === undefined) continue;
        laid.edges.push({ hypothesis, evidence: id, refutes: side === "refutes", from, to: y + heights.evidence / 2 });
      }
    }
  }
  return laid;
}
