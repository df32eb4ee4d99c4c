import { expect, test } from "vitest";
import { readText } from "./readText";

const text = '{"name": "密钥"}\r\n';

test.each([
  ["UTF-8", Buffer.from(text)],
  ["UTF-8 with a mark", Buffer.from(`\uFEFF${text}`)],
  ["UTF-16LE", Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
])("a file in %s reads the same", async (_, bytes) => {
  expect(await readText(new Blob([new Uint8Array(bytes)]))).toBe(text);
});

test("a file that no request could hold is refused unread", async () => {
  await expect(readText(new Blob([new Uint8Array(2 << 20)]))).rejects.toMatchObject({ code: "too_large" });
});
