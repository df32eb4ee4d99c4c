import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";

const root = join(import.meta.dirname, "../..");

/** A program that the Makefile has built. It sees none of this machine's settings. */
export class Program {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: AsyncIterator<string>;
  readonly #closed: Promise<unknown[]>;
  #log = "";

  constructor(path: string, args: string[], env: Record<string, string> = {}) {
    this.#child = spawn(join(root, path), args, { env: { PATH: process.env.PATH, ...env } });
    this.#child.stderr.on("data", (text) => (this.#log += text));
    this.#lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
    this.#closed = once(this.#child, "close");
  }

  async readLine(): Promise<string> {
    const { value, done } = await this.#lines.next();
    if (done) throw new Error(`${this.#child.spawnfile} has ended:\n${this.#log}`);
    return value;
  }

  writeLine() {
    this.#child.stdin.write("\n");
  }

  /** Ends its input, sends any signal, and expects a clean exit. */
  async stop(signal?: NodeJS.Signals) {
    this.#child.stdin.end();
    if (signal) this.#child.kill(signal);
    const [status] = await this.#closed;
    expect(status, this.#log).toBe(0);
  }
}

/** An installation in an empty home, served by the real program. */
export class Installation {
  readonly home = mkdtempSync(join(tmpdir(), "inquest-browser-"));
  readonly env = {
    HOME: this.home,
    INQUEST_HOME: this.home,
    INQUEST_CACHE: process.env.INQUEST_CACHE ?? join(homedir(), ".cache/inquest-test"),
  };
  url = "http://127.0.0.1:0";
  #server?: Program;

  /** Takes a free port at first, and the same one after that. */
  async start() {
    const args = ["serve", "--json", "--grace", "1s", "--listen", new URL(this.url).host];
    this.#server = new Program("bin/inquest", args, this.env);
    this.url = (JSON.parse(await this.#server.readLine()) as { url: string }).url;
  }

  async stop() {
    await this.#server?.stop("SIGTERM");
  }

  async remove() {
    await this.stop().finally(() => rmSync(this.home, { recursive: true }));
  }
}
