import styles from "./Name.module.css";

/** A label, which may be long, and written in either direction. */
export function Name({ children }: { children: string }) {
  return <bdi className={styles.name}>{children}</bdi>;
}
