import { Link } from "@tanstack/react-router";
import { type ComponentProps, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import styles from "./EventLinks.module.css";

const [shownAtFirst, shownPerClick] = [5, 100];

type LinkProps = Pick<ComponentProps<"a">, "className" | "title" | "style" | "aria-label"> & {
  seq: number;
  /** Names the run, for a link from outside its page. */
  run?: string;
  children: ReactNode;
};

/** Shows an event over the page. */
export function EventLink({ seq, run, ...rest }: LinkProps) {
  if (run) return <Link to="/runs/$runId" params={{ runId: run }} search={{ event: seq }} {...rest} />;
  return (
    <Link
      from="/runs/$runId"
      search={(search) => ({ ...search, event: seq })}
      resetScroll={false}
      preload={false}
      {...rest}
    />
  );
}

/** The numbers of the events behind something. */
export function EventLinks({ events = [], run }: { events?: readonly number[]; run?: string }) {
  const { t } = useTranslation("run");
  const [shown, setShown] = useState(shownAtFirst);
  const all = [...new Set(events)];
  const listed = all.length > shown + 1 ? all.slice(0, shown) : all;
  const hidden = all.length - listed.length;
  return (
    <span className={styles.links}>
      {listed.map((seq) => (
        <EventLink key={seq} seq={seq} run={run} className={styles.chip} aria-label={t("event.title", { seq })}>
          #{seq}
        </EventLink>
      ))}
      {hidden > 0 && (
        <button
          type="button"
          className={styles.chip}
          aria-label={t("event.more", { count: hidden })}
          onClick={() => setShown(shown + shownPerClick)}
        >
          +{hidden}
        </button>
      )}
    </span>
  );
}
