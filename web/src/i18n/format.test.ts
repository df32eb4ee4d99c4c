import { expect, test } from "vitest";
import { createFormat, unknown } from "./format";

const [en, zh] = [createFormat("en"), createFormat("zh-CN")];

test.each([
  [0, "0s", "0秒"],
  [0.12, "120ms", "120毫秒"],
  [0.9999, "1s", "1秒"],
  [4.24, "4.2s", "4.2秒"],
  [59.6, "1m", "1分钟"],
  [200, "3m 20s", "3分钟 20秒"],
  [3599.7, "1h", "1小时"],
  [5400, "1h 30m", "1小时 30分钟"],
  [187_200, "2d 4h", "2天 4小时"],
])("a duration of %d s", (seconds, english, chinese) => {
  expect([en.duration(seconds), zh.duration(seconds)]).toEqual([english, chinese]);
});

test("large numbers use each language's steps", () => {
  expect([en.compact(5_200_000), zh.compact(5_200_000)]).toEqual(["5.2M", "520万"]);
  expect([0, 1023, 1536, 3 * 2 ** 30].map(en.bytes)).toEqual(["0 B", "1,023 B", "1.5 KiB", "3 GiB"]);
});

test("an unknown value is not shown as zero", () => {
  const shown = [en.number, en.compact, en.signed, en.percent, en.bytes, en.duration].map((format) => format(null));
  expect(new Set(shown)).toEqual(new Set([unknown]));
});

test("a time is relative until it is a month away", () => {
  const now = Date.parse("2030-03-15T12:00:00Z");
  expect(en.relative("2030-03-15T12:00:01Z", now)).toBe("1s ago");
  expect(zh.relative("2030-03-15T11:55:00Z", now)).toBe("5分钟前");
  expect(en.relative("2030-01-15T12:00:00Z", now)).toMatch(/^Jan 1[56], 2030$/);
});
