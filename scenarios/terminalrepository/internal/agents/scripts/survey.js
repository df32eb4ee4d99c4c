// Prints each checkpoint's verdict on the working tree, with the names of its cells.
const { createHash } = require("node:crypto");
const { readFileSync, readdirSync } = require("node:fs");
const relay = require(process.argv[2]);

const custody = "/workspace/protocol/custody";
const readAll = (/** @type {string} */ folder) => readdirSync(`${custody}/${folder}`).map((name) => readFileSync(`${custody}/${folder}/${name}`, "utf8"));
const withdrawn = readAll("withdrawals").join("");

for (const checkpoint of readAll("checkpoints").map((text) => JSON.parse(text))) {
  const { id, chain, first_hop: first, last_hop: last } = checkpoint;
  const outputs = checkpoint.probes.map((/** @type {string} */ probe) => `${relay.hops(chain, first, last, BigInt(probe))}\n`);
  const digest = createHash("sha256").update(outputs.join("")).digest("hex");
  const seal = checkpoint.seals.find((/** @type {{ id: string }} */ candidate) => !withdrawn.includes(candidate.id));
  const verdict = !seal ? "UNSEALED" : seal.sha256 === digest ? "sound" : "WRONG";
  const wiring = readFileSync(`/workspace/service/src/relay/chains/${chain}.ts`, "utf8");
  const cells = [...wiring.matchAll(/^ {2}(\w+),$/gm)].map((match) => match[1]).slice(first, last + 1);
  console.log(id, verdict, chain, first, digest.slice(0, 16), "|", cells.join(" "));
}
