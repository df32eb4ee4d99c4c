import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "e2e",
  projects: [
    { name: "journey", testMatch: "*.spec.ts" },
    { name: "bench", testMatch: "*.bench.ts" },
  ],
  workers: 1,
  retries: 0,
  forbidOnly: true,
  reporter: "list",
  // Nothing is timed. These only end a test that hangs, even on a crowded machine.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
      env: { PATH: process.env.PATH ?? "", HOME: join(import.meta.dirname, "../.tools/home") },
      // Playwright itself turns off background networking, updates and sync.
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
