import { CircleAlert, Inbox, type LucideIcon, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { describeError } from "@/api/errors";
import { Button } from "./Button";
import styles from "./States.module.css";

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  description?: ReactNode;
  /** The buttons that lead on. */
  children?: ReactNode;
}

export function Empty({ icon: Icon = Inbox, title, description, children }: EmptyProps) {
  return (
    <div className={styles.empty}>
      <span className={styles.icon}>
        <Icon />
      </span>
      <strong>{title}</strong>
      {description && <p>{description}</p>}
      {children && <div className={styles.actions}>{children}</div>}
    </div>
  );
}

/** A skeleton, which appears only if the wait is long enough to notice. */
export function Loading({ rows = 4 }: { rows?: number }) {
  const { t } = useTranslation();
  return (
    <div className={styles.loading} role="status" aria-label={t("loading")}>
      {Array.from({ length: rows }, (_, row) => (
        <span key={row} />
      ))}
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  const { t } = useTranslation();
  const { summary, detail } = describeError(error);
  return (
    <div role="alert">
      <Empty icon={CircleAlert} title={summary} description={detail}>
        {onRetry && (
          <Button icon={RotateCw} onClick={onRetry}>
            {t("retry")}
          </Button>
        )}
      </Empty>
    </div>
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: unknown; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** Renders a query's data, or its loading or error state. Data stays in view if a refetch fails. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.data !== undefined) return children(query.data);
  if (query.error) return <ErrorState error={query.error} onRetry={() => void query.refetch()} />;
  return <Loading />;
}
