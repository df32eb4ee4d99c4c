import { expect, test } from "vitest";
import { align } from "./align";

test("keeps every item of both lists, even if names repeat", () => {
  const rows = align(
    [
      ["a1", "b1", "a2"],
      ["c1", "a3"],
    ],
    (item) => item.charAt(0),
  );
  expect(rows.map(({ both }) => both)).toEqual([
    ["a1", "a3"],
    ["b1", undefined],
    ["a2", undefined],
    [undefined, "c1"],
  ]);
});
