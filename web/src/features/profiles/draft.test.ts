import { expect, test } from "vitest";
import type { Protocol, ProtocolParameter, ProviderCredential } from "@/api/schema";
import { draftOf, fieldsOf, newProfile, parseObject } from "./draft";

const parameters = [
  { name: "temperature", type: "number" },
  { name: "reasoning_effort", type: "word" },
  { name: "extra", type: "object" },
] as ProtocolParameter[];
const keyed = { credential_kind: "api-key", takes_base_url: true, parameters };
const maker = { ...keyed, name: "maker", base_url: "https://maker.test" } as Protocol;
const compatible = { ...keyed, name: "compatible", base_url: "", needs_base_url: true } as Protocol;
const cli = { name: "cli", credential_kind: "", takes_base_url: false, parameters: parameters.slice(1, 2) } as Protocol;

const saved = {
  name: "careful",
  model: "compatible/vendor/model:8b",
  credential: "work",
  base_url: "https://own.test/v1",
  temperature: 0,
  reasoning_effort: "high",
  extra: { top_k: 20, cache: null },
};

test("a profile that is opened and saved is unchanged", () => {
  expect(fieldsOf(draftOf(saved), compatible)).toEqual(saved);
});

test("another protocol is sent only what it takes", () => {
  expect(fieldsOf(draftOf(saved), cli)).toEqual({
    name: "careful",
    model: "cli/vendor/model:8b",
    reasoning_effort: "high",
  });
});

test("a new profile starts with the protocol that fits its credential", () => {
  const credentials = [
    { name: "a", kind: "api-key", base_url: "https://maker.test" },
    { name: "b", kind: "api-key", base_url: "https://own.test/v1" },
  ] as ProviderCredential[];
  const models = ["a", "b"].map((name) => newProfile([cli, maker, compatible], credentials, name).model);
  expect(models).toEqual(["maker/", "compatible/"]);
});

test.each(["[]", "null", "7", "{top_k: 20}"])("%s is not an object", (text) =>
  expect(parseObject(text)).toBeUndefined(),
);
