import type { MouseEvent } from "react";
import type { Tone } from "@/ui/tone";
import styles from "./Plot.module.css";

export interface Series {
  name: string;
  /** Its value in words, for the legend. */
  text: string;
  tone: Tone;
  dashed?: boolean;
  /** Each value holds from its x until the next. */
  points: (readonly [x: number, y: number])[];
}

interface Props {
  label: string;
  series: Series[];
  width: number;
  height: number;
  formatY: (y: number) => string;
  /** What lies to the right of it is dimmed. */
  cursor?: number;
  onPick?: (x: number) => void;
}

/** Step lines from 0 to a width and a height. The legend says in words what the lines show. */
export function Plot({ label, series, width, height, formatY, cursor, onPick }: Props) {
  const share = (value: number, of: number) => ((100 * value) / (of || 1)).toFixed(2);
  const line = (points: Series["points"]) =>
    points
      .map(
        ([x, y], index) =>
          `${index ? "H" : "M"}${index ? share(x, width) : 0}${index ? "V" : " "}${share(height - y, height)}`,
      )
      .join("");
  function pick({ clientX, currentTarget }: MouseEvent) {
    const { left, width: pixels } = currentTarget.getBoundingClientRect();
    onPick?.(Math.max(1, Math.ceil((width * (clientX - left)) / pixels)));
  }
  return (
    <figure className={styles.plot}>
      <figcaption>
        {series.map(({ name, text, tone, dashed }) => (
          <span key={name} data-tone={tone} data-dashed={dashed}>
            {name} <strong className="numeric">{text}</strong>
          </span>
        ))}
      </figcaption>
      <div className={styles.axis} aria-hidden>
        {[height, height / 2, 0].map((y, index) => (
          <span key={index}>{formatY(y)}</span>
        ))}
      </div>
      <div className={styles.area} data-picks={Boolean(onPick)} onClick={pick}>
        <svg role="img" aria-label={label} viewBox="0 0 100 100" preserveAspectRatio="none">
          <path className={styles.grid} d="M0 0H100M0 50H100M0 100H100" />
          {series.map(({ name, tone, dashed, points }) => (
            <path key={name} data-tone={tone} data-dashed={dashed} d={points.length ? `${line(points)}H100` : ""} />
          ))}
        </svg>
        {cursor !== undefined && (
          <div className={styles.future} style={{ left: `${share(Math.min(cursor, width), width)}%` }} />
        )}
      </div>
    </figure>
  );
}
