// Prints the gzipped script that each page needs on a first visit, and fails if any is over the limit.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const limit = 300_000;
const built = join(import.meta.dirname, "../../internal/console/dist/app");

/** @type {Record<string, {file: string, imports?: string[], isDynamicEntry?: boolean}>} */
const manifest = JSON.parse(readFileSync(join(built, "manifest.json"), "utf8"));

/** @param {string[]} sources */
function bytesOf(sources) {
  const needed = new Set(sources);
  for (const source of needed) manifest[source]?.imports?.forEach((imported) => needed.add(imported));
  let bytes = statSync(join(built, "theme.js")).size;
  for (const source of needed) bytes += statSync(join(built, `${manifest[source]?.file}.gz`)).size;
  return bytes;
}

const languages = ["src/i18n/en.ts", "src/i18n/zh.ts"];
const pages = Object.keys(manifest).filter(
  (source) => manifest[source]?.isDynamicEntry && source.includes("/features/"),
);
const sizes = pages
  .map((page) => ({ page, bytes: Math.max(...languages.map((language) => bytesOf(["index.html", language, page]))) }))
  .sort((a, b) => b.bytes - a.bytes);

for (const { page, bytes } of sizes) console.log(`${(bytes / 1000).toFixed(0).padStart(4)} KB  ${page}`);
if (sizes.length === 0 || sizes.some(({ bytes }) => bytes > limit)) {
  console.error(`A page must load under ${limit / 1000} KB of compressed script.`);
  process.exit(1);
}
