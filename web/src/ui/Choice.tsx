import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import styles from "./Choice.module.css";

type CheckProps = ComponentProps<"input"> & { label: ReactNode; hint?: ReactNode };

/** A checkbox, or with type="radio" a radio button, beside its label. */
export function Checkbox({ label, hint, className, ...rest }: CheckProps) {
  return (
    <label className={styles.check}>
      <input type="checkbox" {...rest} className={clsx(styles.box, className)} />
      <span>
        {label}
        {hint && <span className={styles.hint}>{hint}</span>}
      </span>
    </label>
  );
}

/** A setting that takes effect at once. */
export function Switch(props: CheckProps) {
  return <Checkbox role="switch" {...props} className={styles.switch} />;
}

interface SegmentedProps<T> {
  label: string;
  value: T;
  options: { value: T; label: string; icon?: LucideIcon }[];
  onChange: (value: T) => void;
}

/** One choice out of a few, all in view. */
export function Segmented<T extends string>({ label, value, options, onChange }: SegmentedProps<T>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className={styles.segmented}>
      {options.map((option) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          {option.icon && <option.icon />}
          {option.label}
        </label>
      ))}
    </div>
  );
}
