import { describe, expect, test } from "vitest";
import en from "./en";
import zh from "./zh";

function flatten(texts: object, prefix = ""): [string, string][] {
  return Object.entries(texts).flatMap(([key, value]): [string, string][] =>
    typeof value === "string" ? [[prefix + key, value]] : flatten(value, `${prefix}${key}.`),
  );
}

const english = new Map(flatten(en));
const chinese = new Map(flatten(zh));
const placeholder = /{{.*?}}/g;
const placeholdersOf = (text = "") => [...new Set(text.match(placeholder))].sort();

/** Names and terms that Chinese writes in Latin letters. */
const untranslated =
  /\b(Inquest|API|CPU|CSV|JSON|HTML|ATIF|SFT|DPO|SLO|MCP|URL|ID|P\d+|Top-p|Token|Claude Code|Codex|Antigravity|Worker)\b/gi;

test("every locale file is registered", () => {
  const files = Object.values(import.meta.glob("../**/locales/en.ts", { eager: true, import: "default" }));
  expect(files.filter((file) => !Object.values<unknown>(en).includes(file))).toEqual([]);
});

test("an English plural has both forms", () => {
  const stems = (suffix: string) =>
    [...english.keys()].flatMap((key) => (key.endsWith(suffix) ? key.slice(0, -suffix.length) : []));
  expect(stems("_one")).toEqual(stems("_other"));
});

describe("Chinese", () => {
  const failing = (holds: (text: string, key: string) => boolean) =>
    [...chinese].filter(([key, text]) => !holds(text, key));

  test("has every key", () => {
    expect([...chinese.keys()].sort()).toEqual([...english.keys()].filter((key) => !key.endsWith("_one")).sort());
  });

  test("has the same placeholders", () => {
    expect(failing((text, key) => placeholdersOf(text).join() === placeholdersOf(english.get(key)).join())).toEqual([]);
  });

  test("is not English left in place", () => {
    const hasWords = (text: string) => /[a-z]{2}/i.test(text.replace(placeholder, "").replace(untranslated, ""));
    expect(failing((text) => text !== "" && (/\p{Script=Han}/u.test(text) || !hasWords(text)))).toEqual([]);
  });

  test("uses its own punctuation", () => {
    expect(failing((text) => !/\p{Script=Han}[,;:?!]|\p{Script=Han}\.(\s|$)/u.test(text))).toEqual([]);
  });
});
