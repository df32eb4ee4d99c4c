import type { ReactNode } from "react";
import styles from "./Stat.module.css";

/** A strip of Stats. */
export function Stats({ children }: { children: ReactNode }) {
  return <dl className={styles.stats}>{children}</dl>;
}

export function Stat({ label, value, note }: { label: string; value: ReactNode; note?: ReactNode }) {
  return (
    <div className={styles.stat}>
      <dt>{label}</dt>
      <dd className={styles.value}>{value}</dd>
      {note && <dd className="muted small">{note}</dd>}
    </div>
  );
}
