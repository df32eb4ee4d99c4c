import { useTranslation } from "react-i18next";
import type { CompareFigure } from "@/api/schema";
import { unknown, useFormat } from "@/i18n/format";
import type { Tone } from "@/ui/tone";
import styles from "./Interval.module.css";
import type { Measure } from "./search";

/** Returns how a measure's values are written, and how its differences are. */
export function useWriting(measure: Measure, scale: number) {
  const format = useFormat();
  const digits = scale > 100 ? 0 : 1;
  return measure === "pass_rate"
    ? {
        most: 1,
        value: (share: number) => format.percent(share),
        difference: (share: number) => format.signed(100 * share),
      }
    : {
        most: scale,
        value: (points: number) => format.number(points, digits),
        difference: (points: number) => format.signed(points, digits),
      };
}

interface Props {
  figure: CompareFigure | null;
  /** The ends of the axis. Zero gets a line if it lies between them. */
  axis: [number, number];
  write: (value: number) => string;
  tone?: Tone;
}

/** A figure with its interval, in words and as a dot on a bar. */
export function Interval({ figure, axis: [least, most], write, tone = "accent" }: Props) {
  const { t } = useTranslation("compare");
  if (!figure) return <span className="muted">{unknown}</span>;
  const { value, low, high } = figure;
  const share = (amount: number) => `${(100 * amount) / (most - least)}%`;
  return (
    <div className={styles.interval}>
      <div className="numeric">
        <strong>{write(value)}</strong>{" "}
        <span className="muted small">{t("between", { low: write(low), high: write(high) })}</span>
      </div>
      <div className={styles.plot} data-tone={tone} aria-hidden>
        {least < 0 && <span className={styles.zero} style={{ left: share(-least) }} />}
        <span className={styles.bar} style={{ left: share(low - least), width: share(high - low) }} />
        <span className={styles.dot} style={{ left: share(value - least) }} />
      </div>
    </div>
  );
}
