import { loadavg } from "node:os";
import { expect, type Page, test } from "@playwright/test";
import { Installation, Program } from "./programs";

const [events, rounds, frames] = [20_000, 5, 300];

/** What shows that each tab has opened. */
const tabs = {
  overview: "[role=tabpanel] [role=meter][aria-label=Function]",
  replay: "[role=option][aria-selected=true]",
};

const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]?.toFixed(0);

/** Returns the milliseconds from the start of the navigation to the frame that holds the selector. */
async function open(page: Page, path: string, selector: string) {
  await page.goto(path, { waitUntil: "commit" });
  const shown = await page.waitForFunction(
    (selector) => document.querySelector(selector) && performance.now(),
    selector,
  );
  return Number(await shown.jsonValue());
}

/** Scrolls the transcript by so many pixels in each frame, and returns the times between frames. */
function scroll(page: Page, pixels: number) {
  return page.getByRole("listbox").evaluate(
    async (list, { pixels, frames }) => {
      const times: number[] = [];
      for (let frame = 0; frame <= frames; frame++) {
        list.scrollTop = frame * pixels;
        times.push(await new Promise<number>(requestAnimationFrame));
      }
      return times.slice(1).map((time, frame) => time - (times[frame] ?? 0));
    },
    { pixels, frames },
  );
}

test(`a run of ${events} events`, async ({ browser }) => {
  const installation = new Installation();
  const maker = new Program(".tools/e2e/longrun", ["-home", installation.home, "-events", String(events)]);
  const path = `/runs/${await maker.readLine()}`;
  await maker.stop();
  await installation.start();
  try {
    const options = { baseURL: installation.url, viewport: { width: 1360, height: 860 } };
    // One window throughout, since opening another keeps Chromium busy for a second.
    const page = await browser.newPage(options);
    const devtools = await page.context().newCDPSession(page);
    await expect(
      await page.request.post("/api/v1/setup", { data: { name: "ada", password: "correct horse" } }),
    ).toBeOK();

    for (const [tab, selector] of Object.entries(tabs)) {
      const [cold, warm]: [number[], number[]] = [[], []];
      for (let round = 0; round < rounds; round++) {
        await installation.stop();
        await installation.start();
        await devtools.send("Network.clearBrowserCache");
        cold.push(await open(page, `${path}?tab=${tab}`, selector));
        await page.goto("about:blank");
        warm.push(await open(page, `${path}?tab=${tab}`, selector));
        await page.goto("about:blank");
      }
      console.log(
        `${tab}: ${quantile(cold, 0.5)} ms after a restart and with no cache, ${quantile(warm, 0.5)} ms again`,
      );
    }

    await open(page, `${path}?tab=replay`, tabs.replay);
    await expect(page.getByRole("status")).toHaveCount(0);
    // A wheel's pace, and one at which every row in view is new.
    for (const pixels of [60, 450]) {
      const gaps = await scroll(page, pixels);
      const [median, p95, most] = [0.5, 0.95, 1].map((share) => quantile(gaps, share));
      console.log(`frames at ${pixels} px each: median ${median} ms, P95 ${p95} ms, most ${most} ms`);
    }
    await page.close();
    console.log(`load average: ${loadavg()[0]?.toFixed(1)}`);
  } finally {
    await installation.remove();
  }
});
