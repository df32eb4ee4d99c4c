import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./Badge.module.css";
import type { Tone } from "./tone";

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, title, children }: Props) {
  return (
    <span className={styles.badge} data-tone={tone} title={title}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

/** A coloured icon beside plain text: quieter than a Badge, for columns of them. */
export function Status({
  tone = "neutral",
  icon: Icon,
  title,
  spin,
  children,
}: Props & { icon: LucideIcon; spin?: boolean }) {
  return (
    <span className={styles.status} data-tone={tone} title={title}>
      <Icon className={spin ? "spin" : undefined} />
      {children}
    </span>
  );
}
