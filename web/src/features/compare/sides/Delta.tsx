import { unknown, useFormat } from "@/i18n/format";
import styles from "./Versus.module.css";

/** A difference in points. */
export function Delta({ value }: { value: number | undefined }) {
  const format = useFormat();
  if (!value) return <span className="muted">{value ?? unknown}</span>;
  return (
    <strong className={styles.toned} data-tone={value > 0 ? "good" : "bad"}>
      {format.signed(value)}
    </strong>
  );
}
