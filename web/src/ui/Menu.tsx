import { Ellipsis, type LucideIcon } from "lucide-react";
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { IconButton } from "./Button";
import styles from "./Menu.module.css";

const gap = 4;

interface MenuProps {
  label: string;
  /** Renders the button that opens the menu. The default is a "…". */
  trigger?: (props: ComponentProps<"button">) => ReactNode;
  children: ReactNode;
}

/** A list of MenuItems in a popover. */
export function Menu({ label, trigger, children }: MenuProps) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (!open || !button.current || !menu.current) return;
    const [anchor, popover] = [button.current, menu.current];
    const follow = () => place(popover, anchor.getBoundingClientRect());
    follow();
    itemsOf(popover)[0]?.focus({ preventScroll: true });
    addEventListener("scroll", follow, true);
    return () => removeEventListener("scroll", follow, true);
  }, [open]);

  const opener = { ref: button, popoverTarget: id, "aria-haspopup": "menu", "aria-expanded": open } as const;
  return (
    <>
      {trigger ? trigger(opener) : <IconButton small icon={Ellipsis} label={label} {...opener} />}
      <div
        ref={menu}
        id={id}
        popover="auto"
        role="menu"
        aria-label={label}
        className={styles.menu}
        onToggle={(event) => setOpen(event.newState === "open")}
        onClickCapture={(event) => event.currentTarget.hidePopover()}
        onKeyDown={moveFocus}
      >
        {open && children}
      </div>
    </>
  );
}

interface ItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  /** Makes the item a download. */
  href?: string;
  onClick?: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, href, children, ...rest }: ItemProps) {
  const Tag = href ? "a" : "button";
  return (
    <Tag
      role="menuitem"
      className={styles.item}
      data-danger={danger}
      {...(href ? { href, download: "" } : { type: "button" as const })}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </Tag>
  );
}

export function MenuSeparator() {
  return <hr className={styles.separator} />;
}

function itemsOf(menu: HTMLElement) {
  return [...menu.querySelectorAll<HTMLElement>("[role=menuitem]:not(:disabled)")];
}

function place(menu: HTMLElement, anchor: DOMRect) {
  const { offsetWidth: width, offsetHeight: height } = menu;
  const fitsBelow = anchor.bottom + gap + height < innerHeight;
  const left = anchor.left < innerWidth / 2 ? anchor.left : anchor.right - width;
  menu.style.top = `${Math.max(gap, fitsBelow ? anchor.bottom + gap : anchor.top - gap - height)}px`;
  menu.style.left = `${Math.max(gap, Math.min(left, innerWidth - width - gap))}px`;
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  if (event.key === "Tab") event.currentTarget.hidePopover();
  const items = itemsOf(event.currentTarget);
  const at = items.indexOf(event.target as HTMLElement);
  const next = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  items.at(next)?.focus();
}
