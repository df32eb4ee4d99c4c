import { createLink } from "@tanstack/react-router";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useId } from "react";
import styles from "./Tabs.module.css";

/** Tabs that are pages. It holds TabLinks. */
export function TabNav({ label, children }: { label: string; children: ReactNode }) {
  return (
    <nav aria-label={label} className={styles.tabs}>
      {children}
    </nav>
  );
}

export const TabLink = createLink((props: ComponentProps<"a">) => <a {...props} className={styles.tab} />);

interface TabsProps<T> {
  label: string;
  value: T;
  tabs: { value: T; label: string; count?: number }[];
  onChange: (value: T) => void;
  /** The chosen tab's content. */
  children: ReactNode;
}

/** Tabs within a page. */
export function Tabs<T extends string>({ label, value, tabs, onChange, children }: TabsProps<T>) {
  const id = useId();

  function step(event: KeyboardEvent) {
    const at = tabs.findIndex((tab) => tab.value === value);
    const index = { ArrowRight: (at + 1) % tabs.length, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    const next = index === undefined ? undefined : tabs.at(index);
    if (!next) return;
    event.preventDefault();
    onChange(next.value);
    document.getElementById(id + next.value)?.focus();
  }

  return (
    <div className={styles.withPanel}>
      <div role="tablist" aria-label={label} className={styles.tabs} onKeyDown={step}>
        {tabs.map((tab) => (
          <button
            key={tab.value}
            id={id + tab.value}
            type="button"
            role="tab"
            aria-selected={tab.value === value}
            aria-controls={id}
            tabIndex={tab.value === value ? 0 : -1}
            className={styles.tab}
            onClick={() => onChange(tab.value)}
          >
            {tab.label}
            {tab.count !== undefined && <span className="muted small numeric">{tab.count}</span>}
          </button>
        ))}
      </div>
      <div id={id} role="tabpanel" aria-labelledby={id + value} className={styles.withPanel}>
        {children}
      </div>
    </div>
  );
}
