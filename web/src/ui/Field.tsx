import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";
import { useTranslation } from "react-i18next";
import styles from "./Field.module.css";

const FieldContext = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>({});

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string | false;
  optional?: boolean;
  children: ReactNode;
}

/** Labels and describes the one Input, Textarea or Select inside it. */
export function Field({ label, hint, error, optional, children }: FieldProps) {
  const { t } = useTranslation();
  const id = useId();
  const note = error || hint;
  return (
    <div className={styles.field}>
      <div className={styles.heading}>
        <label htmlFor={id}>{label}</label>
        {optional && <span>{t("optional")}</span>}
      </div>
      <FieldContext value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": Boolean(error) }}>
        {children}
      </FieldContext>
      {note && (
        <div id={`${id}-note`} className={error ? styles.error : styles.hint} role={error ? "alert" : undefined}>
          {note}
        </div>
      )}
    </div>
  );
}

export function Input({ mono, className, ...rest }: ComponentProps<"input"> & { mono?: boolean }) {
  const classes = clsx(styles.control, mono && styles.mono, className);
  return <input autoComplete="off" spellCheck={false} {...use(FieldContext)} {...rest} className={classes} />;
}

export function Textarea({ mono, className, ...rest }: ComponentProps<"textarea"> & { mono?: boolean }) {
  const classes = clsx(styles.control, styles.textarea, mono && styles.mono, className);
  return <textarea rows={4} spellCheck={false} {...use(FieldContext)} {...rest} className={classes} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">) {
  return (
    <span className={clsx(styles.select, className)}>
      <select {...use(FieldContext)} {...rest} className={styles.control} />
      <ChevronDown />
    </span>
  );
}
