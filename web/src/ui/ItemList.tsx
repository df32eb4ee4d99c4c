import type { ReactNode } from "react";
import styles from "./ItemList.module.css";

/** Rows that each pair an explanation with its controls. Put it in a flush Panel. */
export function ItemList({ children }: { children: ReactNode }) {
  return <ul className={styles.list}>{children}</ul>;
}

export function Item({
  title,
  description,
  children,
}: {
  title: ReactNode;
  description?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <li className={styles.item}>
      <div className={styles.text}>
        <div className={styles.title}>{title}</div>
        {description && <div className="muted small">{description}</div>}
      </div>
      {children && <div className={styles.controls}>{children}</div>}
    </li>
  );
}
