import type { EventChange, ReplayRow } from "@/api/schema";

/** One line of the transcript: a call with its result, or another event that a reader cares about. */
export interface Step extends ReplayRow {
  /** The step's last event. */
  end: number;
}

const silent = new Set<ReplayRow["type"]>(["provider.request", "service.baseline"]);

export function stepsOf(rows: readonly ReplayRow[]): Step[] {
  const steps: Step[] = [];
  let call: Step | undefined;
  for (const row of rows) {
    if (row.type === "tool.result") {
      if (!call) continue;
      // A pause can come between a call and its result. The steps' ends must still rise.
      steps.push(...steps.splice(steps.lastIndexOf(call), 1));
      Object.assign(call, { end: row.seq, failed: row.failed, changes: row.changes });
    } else if (!silent.has(row.type) && (row.type !== "provider.reply" || row.speaks)) {
      const step = { ...row, end: row.seq };
      steps.push(step);
      if (row.type === "tool.call") call = step;
    }
  }
  return steps;
}

/** Returns the index of the step that an event belongs to or leads up to, and the last for no event. */
export function indexAt(steps: readonly Step[], seq: number | undefined): number {
  const exact = steps.findIndex((step) => step.seq === seq);
  const index = exact >= 0 || seq === undefined ? exact : steps.findIndex((step) => step.end >= seq);
  return index < 0 ? steps.length - 1 : index;
}

type Underscored<T> = T extends `${infer Group}.${infer Name}` ? `${Group}_${Name}` : T;

/** A dot would nest a translation's key. */
export function typeKey(type: ReplayRow["type"]) {
  return type.replace(".", "_") as Underscored<ReplayRow["type"]>;
}

export function pathText(path: EventChange["path"]) {
  if (typeof path === "string") return path;
  return new TextDecoder().decode(Uint8Array.from(atob(path.base64), (byte) => byte.charCodeAt(0)));
}
