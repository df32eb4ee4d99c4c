import { useSyncExternalStore } from "react";
import { useFormat } from "@/i18n/format";

export function everySecond(tick: () => void) {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

/** A time as "5 minutes ago", kept current, with the exact one as its tooltip. */
export function Time({ value }: { value: string }) {
  const format = useFormat();
  const text = useSyncExternalStore(everySecond, () => format.relative(value, Math.floor(Date.now() / 1000) * 1000));
  return (
    <time dateTime={value} title={format.dateTime(value)} className="numeric">
      {text}
    </time>
  );
}
