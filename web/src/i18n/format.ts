import { useTranslation } from "react-i18next";

/** Stands for a value that is unknown, which is not zero. */
export const unknown = "–";

type Maybe = number | null | undefined;

const [minute, hour, day] = [60, 3600, 86_400];
const byteUnits = ["B", "KiB", "MiB", "GiB", "TiB"];

export function createFormat(locale: string) {
  const numbers = new Map<string, Intl.NumberFormat>();
  function number(value: Maybe, options: Intl.NumberFormatOptions) {
    if (value == null) return unknown;
    const key = JSON.stringify(options);
    const format = numbers.get(key) ?? new Intl.NumberFormat(locale, options);
    numbers.set(key, format);
    return format.format(value);
  }
  const unit = (value: number, name: string, digits = 0) =>
    number(value, {
      style: "unit",
      unit: name,
      unitDisplay: locale === "en" ? "narrow" : "short",
      maximumFractionDigits: digits,
    });
  const pair = (large: number, largeUnit: string, small: number, smallUnit: string) =>
    unit(Math.floor(large), largeUnit) + (small >= 1 ? ` ${unit(Math.floor(small), smallUnit)}` : "");

  const date = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
  const time = new Intl.DateTimeFormat(locale, { timeStyle: "medium" });
  const dateTime = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "medium" });
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "narrow" });
  const list = new Intl.ListFormat(locale, { style: "narrow" });

  return {
    /** 1,234 */
    number: (value: Maybe, digits = 0) => number(value, { maximumFractionDigits: digits }),
    /** 5.2M, or 520万 */
    compact: (value: Maybe) => number(value, { notation: "compact", maximumFractionDigits: 1 }),
    /** +12.5 */
    signed: (value: Maybe, digits = 0) => number(value, { signDisplay: "exceptZero", maximumFractionDigits: digits }),
    /** 0.42 as 42% */
    percent: (share: Maybe, digits = 0) => number(share, { style: "percent", maximumFractionDigits: digits }),
    /** 1.5 GiB */
    bytes(count: Maybe) {
      if (count == null) return unknown;
      const power = Math.min(byteUnits.length - 1, Math.floor(Math.log2(Math.max(1, count)) / 10));
      return `${number(count / 1024 ** power, { maximumFractionDigits: 1 })} ${byteUnits[power]}`;
    },
    /** Seconds as 120ms, 4.2s, 3m 20s, 1h 30m or 2d 4h. */
    duration(seconds: Maybe) {
      if (seconds == null) return unknown;
      if (seconds > 0 && seconds < 0.9995) return unit(seconds * 1000, "millisecond", seconds < 0.01 ? 1 : 0);
      const whole = Math.round(seconds);
      if (whole < minute) return unit(seconds, "second", seconds < 10 ? 1 : 0);
      if (whole < hour) return pair(whole / minute, "minute", whole % minute, "second");
      if (whole < day) return pair(whole / hour, "hour", (whole % hour) / minute, "minute");
      return pair(whole / day, "day", (whole % day) / hour, "hour");
    },
    date: (iso: string) => date.format(new Date(iso)),
    time: (iso: string) => time.format(new Date(iso)),
    dateTime: (iso: string) => dateTime.format(new Date(iso)),
    /** "5m ago", or the date if it is over a month away. */
    relative(iso: string, now = Date.now()) {
      const seconds = (Date.parse(iso) - now) / 1000;
      const distance = Math.abs(seconds);
      // The server's clock may be a little ahead.
      if (seconds > -1 && seconds < minute) return relative.format(-1, "second");
      if (distance < minute) return relative.format(Math.trunc(seconds), "second");
      if (distance < hour) return relative.format(Math.trunc(seconds / minute), "minute");
      if (distance < 2 * day) return relative.format(Math.trunc(seconds / hour), "hour");
      if (distance < 30 * day) return relative.format(Math.trunc(seconds / day), "day");
      return date.format(new Date(iso));
    },
    list: (items: readonly string[]) => list.format(items),
  };
}

export type Format = ReturnType<typeof createFormat>;

const formats = new Map<string, Format>();

/** Returns the formatters of the current language. Each shows null as a dash. */
export function useFormat(): Format {
  const { language } = useTranslation().i18n;
  const format = formats.get(language) ?? createFormat(language);
  formats.set(language, format);
  return format;
}
