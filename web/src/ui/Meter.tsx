import styles from "./Meter.module.css";
import type { Tone } from "./tone";

interface Props {
  label: string;
  value: number;
  max: number;
  tone?: Tone;
  /** A value to mark with a tick, such as a soft limit. */
  mark?: number;
  /** The value in words. With it, the label and this text are shown above the bar. */
  text?: string;
}

export function Meter({ label, value, max, tone = "accent", mark, text }: Props) {
  const share = (amount: number) => `${max > 0 ? Math.min(100, Math.max(0, (100 * amount) / max)) : 0}%`;
  return (
    <div className={styles.meter} data-tone={tone}>
      {text && (
        <div className={styles.legend} aria-hidden>
          <span className="truncate">{label}</span> <span className="numeric">{text}</span>
        </div>
      )}
      <div
        role="meter"
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={max}
        aria-valuenow={Math.min(value, max)}
        aria-valuetext={text}
        className={styles.track}
      >
        <div className={styles.fill} style={{ width: share(value) }} />
        {mark ? <div className={styles.mark} style={{ left: share(mark) }} /> : null}
      </div>
    </div>
  );
}

/** The tone of something that is being used up. */
export function pressure(used: number, limit: number): Tone {
  if (limit <= 0 || used < 0.8 * limit) return "accent";
  return used < 0.95 * limit ? "warn" : "bad";
}
