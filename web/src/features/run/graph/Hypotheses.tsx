import { CircleCheck, CircleDashed, CircleX, Waypoints } from "lucide-react";
import { memo, useEffect, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { ReplayGraph } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Panel } from "@/ui/Panel";
import { Empty, Loaded } from "@/ui/States";
import { EventLink } from "../EventLinks";
import { useRunPath } from "../place";
import styles from "./Hypotheses.module.css";
import { heights, type Laid, layOut } from "./layout";

const looks = {
  open: { tone: "neutral", icon: CircleDashed },
  supported: { tone: "good", icon: CircleCheck },
  rejected: { tone: "bad", icon: CircleX },
} as const;

interface Props {
  through?: number;
  /** Scrolls within a small frame, to whatever changed last. */
  brief?: boolean;
}

export function Hypotheses({ through = Infinity, brief }: Props) {
  const { t } = useTranslation("run");
  const query = api.useQuery("get", "/api/v1/runs/{run}/graph", useRunPath());
  const events = useMemo(() => (query.data ? changesOf(query.data) : []), [query.data]);
  const latest = events.findLast((event) => event <= through) ?? 0;
  return (
    <Panel
      flush
      title={t("graph.title")}
      actions={
        <span className={styles.legend}>
          <span data-tone="good">{t("graph.supports")}</span>
          <span data-tone="bad">{t("graph.refutes")}</span>
        </span>
      }
    >
      <Loaded query={query}>{(graph) => <Diagram graph={graph} latest={latest} brief={brief} />}</Loaded>
    </Panel>
  );
}

function changesOf({ hypotheses, evidence }: ReplayGraph) {
  const changes = [
    ...hypotheses.flatMap(({ revisions }) => revisions),
    ...evidence.flatMap(({ versions }) => versions),
  ];
  return changes.map(({ event }) => event).sort((a, b) => a - b);
}

const Diagram = memo(function Diagram({
  graph,
  latest,
  brief,
}: {
  graph: ReplayGraph;
  latest: number;
  brief?: boolean;
}) {
  const { t } = useTranslation("run");
  const laid = useMemo(() => layOut(graph, latest), [graph, latest]);
  const [pointed, setPointed] = useState<{ side: "hypothesis" | "evidence"; id: string }>();
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const changed = [...laid.hypotheses, ...laid.evidence].find(({ now }) => now.event === latest);
    if (changed) frame.current?.scrollTo({ top: changed.y - frame.current.clientHeight / 2 + heights.hypothesis / 2 });
  }, [laid, latest]);
  if (laid.height === 0) {
    return brief ? (
      <p className={styles.none}>{t("graph.none")}</p>
    ) : (
      <Empty icon={Waypoints} title={t("graph.none")} />
    );
  }

  const node = (side: "hypothesis" | "evidence", { id, y, now }: Laid["hypotheses" | "evidence"][number]) => ({
    className: styles[side],
    style: { top: y, height: heights[side] },
    "data-latest": brief && now.event === latest,
    onPointerEnter: () => setPointed({ side, id }),
    onPointerLeave: () => setPointed(undefined),
    onFocus: () => setPointed({ side, id }),
    onBlur: () => setPointed(undefined),
  });
  return (
    <div ref={frame} className={styles.frame} data-brief={brief}>
      <div className={styles.diagram} style={{ height: laid.height }}>
        <ul aria-label={t("graph.hypotheses")}>
          {laid.hypotheses.map((each) => (
            <li key={each.id} {...node("hypothesis", each)}>
              <Hypothesis {...each} />
            </li>
          ))}
        </ul>
        <svg aria-hidden height={laid.height} viewBox={`0 0 10 ${laid.height}`} preserveAspectRatio="none">
          {laid.edges.map((edge, index) => (
            <path
              key={index}
              data-tone={edge.refutes ? "bad" : "good"}
              data-faded={pointed && edge[pointed.side] !== pointed.id}
              d={`M0 ${edge.from}C6 ${edge.from} 4 ${edge.to} 10 ${edge.to}`}
            />
          ))}
        </svg>
        <ul aria-label={t("graph.evidence")}>
          {laid.evidence.map((each) => (
            <li key={each.id} {...node("evidence", each)}>
              <Evidence {...each} />
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
});

function Hypothesis({ id, now, revisions }: Laid["hypotheses"][number]) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const { tone, icon: Icon } = looks[now.status];
  const history = revisions.map(
    ({ status, confidence }) => `${t(`graph.status.${status}`)} ${format.percent(confidence)}`,
  );
  return (
    <EventLink seq={now.event} title={`${now.statement}\n${history.join(" → ")}`}>
      <span className={styles.claim} data-tone={tone}>
        <Icon role="img" aria-label={t(`graph.status.${now.status}`)} />
        <strong className="truncate">{now.subject ?? id}</strong>
        <span className="muted numeric">
          {revisions
            .slice(-2)
            .map(({ confidence }) => format.percent(confidence))
            .join(" → ")}
        </span>
      </span>
      <span className="truncate">{now.statement}</span>
      <code className="truncate muted">
        {[now.cause, now.subject && id !== now.cause && id].filter(Boolean).join(" · ")}
      </code>
    </EventLink>
  );
}

function Evidence({ id, now }: Laid["evidence"][number]) {
  const { t } = useTranslation("run");
  const sides = (["supports", "refutes"] as const).flatMap((side) =>
    now[side]?.length ? `${t(`graph.${side}`)} ${now[side].join(", ")}` : [],
  );
  return (
    <EventLink seq={now.ref} title={[id, now.quote, now.note, ...sides].filter(Boolean).join("\n")}>
      <span className={styles.source}>{now.sources?.[0] ?? now.tool}</span>
      <code className="truncate">{now.quote}</code>
    </EventLink>
  );
}
