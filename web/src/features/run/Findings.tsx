import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "@/ui/tone";
import { EventLink, EventLinks } from "./EventLinks";
import styles from "./Findings.module.css";

/** A list of things that were found of a run, each with the events behind it. */
export function Findings({ children }: { children: ReactNode }) {
  return <ul className={styles.findings}>{children}</ul>;
}

interface Props {
  icon: LucideIcon;
  tone: Tone;
  /** What the icon means, unless the value or the title says so. */
  verdict?: string;
  title: ReactNode;
  why?: ReactNode;
  events?: readonly number[];
  /** Words for the link, where no one event is behind the finding. */
  basis?: string | false;
  value?: ReactNode;
  depth?: number;
}

export function Finding({ icon: Icon, tone, verdict, title, why, events = [], basis, value, depth = 0 }: Props) {
  return (
    <li className={styles.finding} data-tone={tone} style={{ paddingLeft: 18 * depth }}>
      <Icon {...(verdict && { role: "img", "aria-label": verdict })} />
      <div className={styles.content}>
        <div className={styles.text}>
          {title}
          {why && <div className="muted small">{why}</div>}
        </div>
        {basis && events[0] ? (
          <EventLink seq={events[0]} className="small">
            {basis}
          </EventLink>
        ) : (
          events.length > 0 && <EventLinks events={events} />
        )}
      </div>
      {value !== undefined && <span className={styles.value}>{value}</span>}
    </li>
  );
}
