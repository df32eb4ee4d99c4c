import clsx from "clsx";
import type { ReactNode } from "react";
import styles from "./Layout.module.css";

interface Props {
  /** A step of the --space scale. */
  gap?: 1 | 2 | 3 | 4 | 5;
  className?: string;
  children: ReactNode;
}

export function Stack({ gap = 4, className, children }: Props) {
  return (
    <div className={clsx(styles.stack, className)} style={{ gap: `var(--space-${gap})` }}>
      {children}
    </div>
  );
}

/** A line that wraps. With spread, its children are pushed apart. */
export function Row({ gap = 2, spread, className, children }: Props & { spread?: boolean }) {
  return (
    <div className={clsx(styles.row, spread && styles.spread, className)} style={{ gap: `var(--space-${gap})` }}>
      {children}
    </div>
  );
}

/** As many equal columns of at least min pixels as fit. */
export function Grid({ gap = 4, min = 320, className, children }: Props & { min?: number }) {
  const gridTemplateColumns = `repeat(auto-fit, minmax(min(${min}px, 100%), 1fr))`;
  return (
    <div className={clsx(styles.grid, className)} style={{ gap: `var(--space-${gap})`, gridTemplateColumns }}>
      {children}
    </div>
  );
}

/** A wide column and a narrow one, which stack where there is no room. */
export function WithAside({ aside, children }: { aside: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.withAside}>
      <Stack>{children}</Stack>
      <Stack>{aside}</Stack>
    </div>
  );
}
