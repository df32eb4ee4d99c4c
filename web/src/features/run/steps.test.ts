import { expect, test } from "vitest";
import type { ReplayRow } from "@/api/schema";
import { indexAt, pathText, stepsOf } from "./steps";

const log: Partial<ReplayRow>[] = [
  { type: "run.started" },
  { type: "provider.request" },
  { type: "provider.reply" },
  { type: "tool.call" },
  { type: "run.paused" },
  { type: "run.resumed" },
  { type: "tool.result", failed: true, changes: 2 },
  { type: "provider.request" },
  { type: "provider.reply", speaks: true },
];
const steps = stepsOf(log.map((row, index) => ({ ...row, seq: index + 1 }) as ReplayRow));

test("a call is one step with its result, also across a pause", () => {
  expect(steps.map(({ seq, end }) => `${seq}-${end}`)).toEqual(["1-1", "5-5", "6-6", "4-7", "9-9"]);
  expect(steps[3]).toMatchObject({ failed: true, changes: 2 });
});

test("every event leads to a step", () => {
  expect([1, 4, 7, 8, 99, undefined].map((seq) => steps[indexAt(steps, seq)]?.seq)).toEqual([1, 4, 4, 9, 9, 9]);
});

test("a path that is not UTF-8 is still shown", () => {
  expect(pathText({ base64: btoa("a\xff") })).toBe("a\uFFFD");
});
