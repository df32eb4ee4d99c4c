import clsx from "clsx";
import type { ReactNode } from "react";
import styles from "./Panel.module.css";

interface Props {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  footer?: ReactNode;
  /** Leaves out the padding, for a table or a list. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Panel({ title, description, actions, footer, flush, className, children }: Props) {
  return (
    <section className={clsx(styles.panel, className)}>
      {title && (
        <div className={styles.header}>
          <div className={styles.heading}>
            <h2>{title}</h2>
            {description && <p className="muted small">{description}</p>}
          </div>
          {actions && <div className={styles.actions}>{actions}</div>}
        </div>
      )}
      {flush ? children : <div className={styles.body}>{children}</div>}
      {footer && <div className={styles.footer}>{footer}</div>}
    </section>
  );
}
