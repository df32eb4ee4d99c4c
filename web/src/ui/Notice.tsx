import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { describeError } from "@/api/errors";
import styles from "./Notice.module.css";
import type { Tone } from "./tone";

const icons = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface Props {
  tone?: Tone;
  title?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, actions, children }: Props) {
  const Icon = icons[tone];
  return (
    <div className={styles.notice} data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div className={styles.text}>
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {actions}
    </div>
  );
}

/** Shows a request's error, if there is one. */
export function ErrorNotice({ error }: { error: unknown }) {
  if (!error) return null;
  const { summary, detail } = describeError(error);
  return (
    <Notice tone="bad" title={summary}>
      {detail}
    </Notice>
  );
}
