import { execFileSync, spawn } from "node:child_process";
import { expect, test } from "../support/index.js";

const topics = 5000;
const rows = 10_000;

/** Waits for the next frame, and for what React put off until after it. */
const settle = (page) =>
  page.evaluate(() => new Promise((resolve) => globalThis.requestAnimationFrame(() => globalThis.requestIdleCallback(resolve))));

/** Returns a function that gives the main thread's CPU time for each of some steps, which other processes do not lengthen. */
async function meterOf(page) {
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Performance.enable", { timeDomain: "threadTicks" });
  const used = async () => 1000 * (await cdp.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  return async (steps, take) => {
    await settle(page);
    const times = [];
    let before = await used();
    for (const step of steps) {
      await take(step);
      await settle(page);
      const after = await used();
      times.push(after - before);
      before = after;
    }
    times.sort((a, b) => a - b);
    return `${times[times.length >> 1].toFixed(1)} / ${times.at(-1).toFixed(1)}`;
  };
}

async function measure(page, open, meter, size) {
  const figures = {};
  const typing = (text) => meter([...text, ...Array(text.length).fill("Backspace")], (key) => page.keyboard.press(key));
  const listed = () => page.waitForEvent("requestfinished", (request) => request.url().endsWith("/api/v1/kafka/topics"));
  const refreshing = () => listed().then(() => meter([1, 2, 3], listed));
  const scrolling = async (name) => {
    const frame = await page.getByRole("group", { name, exact: true }).elementHandle();
    const figure = await meter(Array(30).fill(100), (pixels) => frame.evaluate((element, by) => element.scrollBy(0, by), pixels));
    expect(await frame.evaluate((element) => element.scrollTop)).toBe(size.rows > 10 ? 3000 : 0);
    return figure;
  };

  await open("topics");
  await expect(page.locator("table")).toHaveAttribute("aria-rowcount", String(size.topics + 1), { timeout: 60_000 });
  figures["Topics: a refresh"] = await refreshing();
  figures["Topics: a scroll frame"] = await scrolling("Topics");
  await page.getByRole("searchbox").focus();
  figures["Topics: a keystroke"] = await typing("ents 12");

  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.locator("canvas").first()).toBeVisible();
  figures["Overview: a refresh"] = await refreshing();

  await open("sql");
  await page.getByRole("textbox", { name: "SQL", exact: true }).press("Control+a");
  await page.keyboard.insertText(`SELECT * FROM wide LIMIT ${size.rows}`);
  await page.keyboard.press("Control+Enter");
  await expect(page.locator("table")).toHaveAttribute("aria-rowcount", String(size.rows + 1));
  await expect(page.getByRole("button", { name: "Run", exact: true })).toBeEnabled();
  figures["Studio: a scroll frame"] = await scrolling("Results");
  figures["Studio: a keystroke"] = await typing("; SELECT id");

  await Promise.all([listed(), page.keyboard.press("Control+k")]);
  await expect(page.getByRole("textbox", { name: "Jump to" })).toBeFocused();
  figures["Jump: a keystroke"] = await typing("ents 12");
  return figures;
}

test("scrolling, typing and refreshing, with little and with much", async ({ page, open, loupe }) => {
  test.setTimeout(300_000);
  execFileSync("go", ["build", "-o", "generated/crowd", "loupe/scenarios/bench/crowd"], { stdio: "inherit" });
  await loupe.sql("CREATE TABLE wide");
  for (let from = 0; from < rows; from += 1000) {
    const values = Array.from({ length: 1000 }, (_, i) => {
      const id = from + i;
      const order = { id, customer: `c-${id % 977}`, city: "Bergen", amount: id / 4, currency: "NOK", paid: id % 3 > 0, items: id % 7 };
      return `('${id}', '${JSON.stringify({ ...order, address: { street: "Strandgaten", number: id % 200 } })}')`;
    });
    await loupe.sql(`INSERT INTO wide(_key, _value) VALUES ${values.join()}`);
  }
  const few = (await loupe.api("GET", "/api/v1/kafka/topics")).filter(({ isControlTopic }) => !isControlTopic).length;
  const meter = await meterOf(page);
  const little = await measure(page, open, meter, { topics: few, rows: 10 });

  const [{ host, port }] = (await loupe.api("GET", "/api/v1/cluster")).brokers;
  const crowd = spawn("generated/crowd", ["-broker", `${host}:${port}`, "-topics", String(topics - few)], { stdio: "inherit" });
  try {
    const much = await measure(page, open, meter, { topics, rows });
    expect(crowd.exitCode, "the traffic goes on").toBeNull();
    const both = (name) => ({ [`${few} topics, 10 rows`]: little[name], [`${topics} topics, ${rows} rows`]: much[name] });
    console.log("The main thread's CPU time in ms, median / worst");
    console.table(Object.fromEntries(Object.keys(much).map((name) => [name, both(name)])));
  } finally {
    crowd.kill();
  }
});
