import { expect, test } from "vitest";
import { localPath, text, texts, whole } from "./search";

test.each([
  "//example.test",
  "/\\example.test",
  "/\t/example.test",
  "https://example.test/",
  "javascript:void 0",
  "runs",
  7,
])("%j is no place to go after signing in", (next) => expect(localPath(next)).toBeUndefined());

test("a path of this site keeps its query", () => {
  expect(localPath("/runs?q=a%20b&page=2#top")).toBe("/runs?q=a%20b&page=2#top");
});

test("values that were typed into a URL are read or dropped", () => {
  expect([7, "", {}, "a"].map(text)).toEqual(["7", undefined, undefined, "a"]);
  expect(["a", ["a", 7, {}], []].map(texts)).toEqual([["a"], ["a", "7"], undefined]);
  expect([2, 0, 1.5, "2"].map((value) => whole(value, 1))).toEqual([2, undefined, undefined, undefined]);
});
