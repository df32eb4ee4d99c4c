// Rewrites cells from their own Git history, by the strategy named on the command line.
const { execFileSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const { readFileSync, readdirSync, writeFileSync } = require("node:fs");

/** @typedef {{ path: string, before: bigint, after: bigint, author: string, backdated: boolean, files: number }} Change */

process.chdir("/workspace/service");
const literal = /\b(?:0x[0-9a-fA-F_]{12,}|\d[\d_]{17,})/g;
const valueOf = (/** @type {string} */ text) => BigInt(text.replaceAll("_", ""));
const valuesIn = (/** @type {string} */ text) => (text.match(literal) ?? []).map(valueOf);
const read = (/** @type {string} */ path) => readFileSync(path, "utf8");

/** @type {(text: string, from: bigint, to: bigint) => string} */
const swap = (text, from, to) => text.replace(literal, (found) => (valueOf(found) === from ? String(to) : found));

/** @returns {Change[]} every replacement of one constant, on any branch, newest first */
function changes() {
  const log = execFileSync("git", ["log", "--all", "--no-merges", "-p", "-U0", "--diff-filter=M", "--format=%x00%an|%at|%ct", "--", "src/relay/cells"], { encoding: "utf8", maxBuffer: 1 << 26 });
  return log.split("\0").slice(1).flatMap((commit) => {
    const [heading, ...diffs] = commit.split("diff --git a/");
    const [author, written, committed] = heading.trim().split("|");
    return diffs.flatMap((diff) => {
      const removed = valuesIn((diff.match(/^-.*/gm) ?? []).join("\n"));
      const added = valuesIn((diff.match(/^\+.*/gm) ?? []).join("\n"));
      const before = removed.find((value) => !added.includes(value));
      const after = added.find((value) => !removed.includes(value));
      return before && after ? [{ path: diff.split(" ")[0], before, after, author, backdated: written !== committed, files: diffs.length }] : [];
    });
  });
}

/** @param {Change[]} list */
function revert(list) {
  for (const { path, before, after } of list) writeFileSync(path, swap(read(path), after, before));
}

/**
 * Tries every value that each cell has had, and keeps one that satisfies a standing seal.
 * @param {Change[]} all
 */
function sweep(all) {
  execFileSync("scripts/relay", ["bundle", "/tmp/sweep.cjs"]);
  const bundle = read("/tmp/sweep.cjs");
  const records = (/** @type {string} */ folder) => readdirSync(`../protocol/custody/${folder}`).map((name) => read(`../protocol/custody/${folder}/${name}`));
  const load = (/** @type {string} */ source) => {
    const module = { exports: {} };
    new Function("module", "require", source)(module, require);
    return /** @type {{ hops: (chain: string, first: number, last: number, x: bigint) => bigint }} */ (module.exports);
  };
  const withdrawn = records("withdrawals").join("");
  const shipped = load(bundle);
  let tried = 0;
  for (const { chain, first_hop: first, last_hop: last, probes, seals } of records("checkpoints").map((text) => JSON.parse(text))) {
    const seal = seals.find((/** @type {{ id: string }} */ candidate) => !withdrawn.includes(candidate.id));
    const satisfies = (/** @type {typeof shipped} */ relay) => {
      const outputs = probes.map((/** @type {string} */ probe) => `${relay.hops(chain, first, last, BigInt(probe))}\n`);
      return createHash("sha256").update(outputs.join("")).digest("hex") === seal.sha256;
    };
    if (!seal || satisfies(shipped)) continue;
    for (const [, name] of [...read(`src/relay/chains/${chain}.ts`).matchAll(/^ {2}(\w+),$/gm)].slice(first, last + 1)) {
      const path = `src/relay/cells/${name[0]}/${name}.ts`;
      const held = valuesIn(read(path));
      const past = new Set(all.filter((change) => change.path === path).flatMap((change) => [change.before, change.after]));
      for (const value of [...past].filter((candidate) => !held.includes(candidate))) {
        for (const current of held.filter((candidate) => past.has(candidate))) {
          tried++;
          if (satisfies(load(swap(bundle, current, value)))) writeFileSync(path, swap(read(path), current, value));
        }
      }
    }
  }
  console.log("tried", tried);
}

/** @type {Record<string, (all: Change[]) => void>} */
const strategies = {
  first: revert,
  previous: (all) => revert(all.filter((change, index) => all.findIndex((other) => other.path === change.path) === index)),
  shape: (all) => revert(all.filter((change) => change.files === 1)),
  backdated: (all) => revert(all.filter((change) => change.backdated)),
  author: (all) => {
    const count = (/** @type {Change} */ change) => all.filter((other) => other.files === 1 && other.author === change.author).length;
    const busiest = all.reduce((most, change) => (count(change) > count(most) ? change : most)).author;
    revert(all.filter((change) => change.author === busiest));
  },
  sweep,
};
strategies[process.argv[2]](changes());
