import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import type { Plugin } from "vite";
import { defineConfig } from "vitest/config";

const outDir = join(import.meta.dirname, "../internal/console/dist/app");

/** Writes a .gz and a .br beside each asset, so that the server compresses nothing. */
function precompress(): Plugin {
  return {
    name: "precompress",
    writeBundle() {
      for (const name of readdirSync(join(outDir, "assets"))) {
        const path = join(outDir, "assets", name);
        const content = readFileSync(path);
        writeFileSync(`${path}.gz`, gzipSync(content, { level: 9 }));
        writeFileSync(`${path}.br`, brotliCompressSync(content, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }));
      }
    },
  };
}

export default defineConfig({
  plugins: [react(), precompress()],
  resolve: { alias: { "@": join(import.meta.dirname, "src") } },
  build: {
    outDir,
    emptyOutDir: true,
    manifest: "manifest.json",
    // The oldest browsers that have light-dark(), popovers and CSS nesting.
    target: ["chrome123", "firefox125", "safari17.5"],
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    cssCodeSplit: false,
    reportCompressedSize: false,
    rolldownOptions: {
      output: {
        codeSplitting: { groups: [{ name: "shared", test: /node_modules|src\/(ui|lib)\/[^/]+$/, minShareCount: 2 }] },
      },
    },
  },
  server: { port: 5174, proxy: { "/api": { target: "http://127.0.0.1:5173", changeOrigin: false } } },
  test: { include: ["src/**/*.test.ts"] },
});
