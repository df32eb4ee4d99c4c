import { type Browser, expect, type Page } from "@playwright/test";
import axe from "axe-core";

/** Somebody with a browser of their own, who notes all that a page of the console must never do. */
export class Visitor {
  readonly page: Page;
  #faults: string[] = [];
  #expected: RegExp[] = [];

  private constructor(page: Page) {
    this.page = page;
  }

  static async arrive(browser: Browser, baseURL: string) {
    const viewport = { width: 1360, height: 860 };
    const context = await browser.newContext({ baseURL, viewport, locale: "en-US", reducedMotion: "reduce" });
    const visitor = new Visitor(await context.newPage());
    const note = (fault: string) => visitor.#faults.push(`${fault} (at ${visitor.page.url()})`);
    context.on("request", (request) => {
      const { origin, protocol } = new URL(request.url());
      if (origin !== baseURL && protocol !== "file:") note(`a request to ${request.url()}`);
    });
    // Chromium reports what the content security policy blocks as errors in its console.
    context.on(
      "console",
      (message) => message.type() === "error" && note(`${message.text()} ${message.location().url}`),
    );
    context.on("weberror", (error) => note(`uncaught: ${error.error().message}`));
    context.on("dialog", (dialog) => {
      note(`a script ran: ${dialog.message()}`);
      void dialog.dismiss();
    });
    return visitor;
  }

  /** Allows a kind of fault until the next call of faults. */
  allow(fault: RegExp) {
    this.#expected.push(fault);
  }

  /** Returns the faults since the last call. */
  faults() {
    const found = this.#faults.filter((fault) => !this.#expected.some((allowed) => allowed.test(fault)));
    [this.#faults, this.#expected] = [[], []];
    return found;
  }

  /** Waits for the page to load, and then holds it to axe in both themes. */
  async inspect() {
    const { page } = this;
    await expect(page.getByRole("heading", { level: 1, includeHidden: true })).toBeAttached();
    await expect(page.locator("[role=status][aria-label=Loading]")).toHaveCount(0);
    await expect(page.locator("img[src=x], script:not([src]), [onerror]"), "markup became elements").toHaveCount(0);
    await expect(page.getByText("Something went wrong.")).toHaveCount(0);
    expect.soft(await this.violations(), `axe, light, at ${page.url()}`).toEqual([]);
    // A theme changes nothing but colours.
    await page.emulateMedia({ colorScheme: "dark" });
    const inDark = await this.violations({ runOnly: ["color-contrast", "link-in-text-block"] });
    expect.soft(inDark, `axe, dark, at ${page.url()}`).toEqual([]);
    await page.emulateMedia({ colorScheme: "light" });
  }

  /** Returns the serious and critical problems that axe finds. */
  async violations(options: axe.RunOptions = {}) {
    if (!(await this.page.evaluate(() => "axe" in window))) await this.page.evaluate(axe.source);
    return this.page.evaluate(async (options) => {
      const checker = (window as unknown as { axe: typeof axe }).axe;
      const { violations } = await checker.run({ ...options, resultTypes: ["violations"], preload: false });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes: [first] }) => `${id}: ${first?.html}\n${first?.failureSummary}`);
    }, options);
  }
}
