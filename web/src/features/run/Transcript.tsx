import { useVirtualizer } from "@tanstack/react-virtual";
import { CircleX, FilePen } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import { useTranslation } from "react-i18next";
import { useFormat } from "@/i18n/format";
import { type Step, typeKey } from "./steps";
import styles from "./Transcript.module.css";

const rowHeight = 28;

interface Props {
  steps: Step[];
  index: number;
  onChoose: (index: number) => void;
  /** Follows new steps only while the reader has not scrolled away from the end. */
  tail?: boolean;
}

/** Draws only the steps in view, and keeps the chosen one among them. */
export function Transcript({ steps, index, onChoose, tail }: Props) {
  const { t } = useTranslation("run");
  const id = useId();
  const frame = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: steps.length,
    getScrollElement: () => frame.current,
    estimateSize: () => rowHeight,
    overscan: 12,
  });
  const away = useRef(false);
  useEffect(() => {
    if (!tail || !away.current) list.scrollToIndex(index);
  }, [list, index, tail]);

  function move(event: KeyboardEvent) {
    const jumps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -steps.length, End: steps.length };
    const jump = jumps[event.key as keyof typeof jumps] as number | undefined;
    if (jump === undefined) return;
    event.preventDefault();
    onChoose(Math.max(0, Math.min(steps.length - 1, index + jump)));
  }
  const inView = list.getVirtualItems();
  return (
    <div
      ref={frame}
      role="listbox"
      tabIndex={0}
      aria-label={t("replay.transcript")}
      aria-activedescendant={inView.some((item) => item.index === index) ? id + index : undefined}
      className={styles.frame}
      onKeyDown={move}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        away.current = scrollHeight - scrollTop - clientHeight > 2 * rowHeight;
      }}
    >
      <div role="presentation" className={styles.rows} style={{ height: list.getTotalSize() }}>
        {inView.map(({ index: at, start }) => (
          <div
            key={at}
            id={id + at}
            role="option"
            aria-selected={at === index}
            aria-posinset={at + 1}
            aria-setsize={steps.length}
            className={styles.row}
            style={{ top: start, height: rowHeight }}
            onClick={() => onChoose(at)}
          >
            <Line step={steps[at] as Step} />
          </div>
        ))}
      </div>
    </div>
  );
}

function Line({ step }: { step: Step }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  return (
    <>
      <span className={styles.seq}>{step.seq}</span>
      {step.tool ? <code>{step.tool}</code> : <strong>{t(`types.${typeKey(step.type)}`)}</strong>}
      <bdi className={styles.gist}>{step.gist}</bdi>
      {step.failed && <CircleX data-tone="bad" role="img" aria-label={t("event.refused")} />}
      {Boolean(step.changes) && <FilePen data-tone="warn" role="img" aria-label={t("event.wrote")} />}
      <span className={styles.time}>{format.duration(step.active_ms / 1000)}</span>
    </>
  );
}
