import { createLink } from "@tanstack/react-router";
import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import styles from "./Button.module.css";

interface Look {
  variant?: "default" | "primary" | "ghost" | "danger";
  small?: boolean;
  icon?: LucideIcon;
}

type ButtonProps = Look & ComponentProps<"button"> & { busy?: boolean };

/** A busy button keeps its focus, but takes no click. */
export function Button({ variant = "default", small, icon: Icon, busy, className, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      {...rest}
      {...(busy && { "aria-disabled": true, onClick: (event) => event.preventDefault() })}
      className={clsx(styles.button, styles[variant], small && styles.small, className)}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return (
    <Button variant="ghost" aria-label={label} title={label} {...rest} className={clsx(styles.square, className)} />
  );
}

/** A plain link that looks like a button, for downloads and other sites. */
export function AnchorButton(props: Look & ComponentProps<"a">) {
  const { variant = "default", small, icon: Icon, className, children, ...rest } = props;
  return (
    <a {...rest} className={clsx(styles.button, styles[variant], small && styles.small, className)}>
      {Icon && <Icon />}
      {children}
    </a>
  );
}

/** A link to a page of the console. */
export const LinkButton = createLink(AnchorButton);
