import clsx from "clsx";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import styles from "./Page.module.css";

/** The column that holds a PageHeader and its sections. */
export function Page({ width = "normal", children }: { width?: "narrow" | "normal" | "full"; children: ReactNode }) {
  return <div className={clsx(styles.page, styles[width])}>{children}</div>;
}

interface HeaderProps {
  title: string;
  /** A link to the page above this one. */
  parent?: ReactNode;
  badges?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

/** The page's heading, which also names the browser's tab. */
export function PageHeader({ title, parent, badges, description, actions }: HeaderProps) {
  useDocumentTitle(title);
  return (
    <header className={styles.header}>
      <div className={styles.heading}>
        {parent && <div className={styles.parent}>{parent}</div>}
        <div className={styles.title}>
          <h1>{title}</h1>
          {badges}
        </div>
        {description && <div className={styles.description}>{description}</div>}
      </div>
      {actions && <div className={styles.actions}>{actions}</div>}
    </header>
  );
}

export function useDocumentTitle(title: string) {
  const { t } = useTranslation();
  useEffect(() => {
    document.title = `${title} · ${t("product")}`;
  }, [title, t]);
}
