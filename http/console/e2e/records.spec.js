import { readFile } from "node:fs/promises";
import { expect, test } from "./support/index.js";

const tableOf = (page) => page.getByRole("table", { name: "Records" });
const firstRow = (page) => tableOf(page).getByRole("row").nth(1);

async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

/** Each record's stored bytes, and its headers. */
async function stored(loupe, topic) {
  const frames = await loupe.sql(`SELECT _key, _value, _headers FROM ${topic} WHERE _ktype = BYTES AND _vtype = BYTES`);
  return [...frames.matchAll(/^data:1(.*)/gm)].map(([, frame]) => JSON.parse(JSON.parse(frame).value));
}

test("a record is produced, found, shown, downloaded and resent exactly", async ({ page, open, inspect, loupe }) => {
  const value = `{"id": 73314510714175488, "price":1.50, "note":"it's <img src=x onerror=alert(1)>"}`;
  await loupe.sql("CREATE TABLE copies");
  await open("topics/orders/records");
  await expect(page.getByRole("definition").filter({ hasText: "JSON" })).toBeVisible();
  await page.getByRole("button", { name: "Produce" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Key", { exact: true }).fill("o'clock");
  await dialog.getByLabel("Value", { exact: true }).fill(value.slice(0, -1));
  await dialog.getByRole("button", { name: "Produce" }).click();
  await expect(dialog.getByLabel("Value", { exact: true })).toHaveAccessibleDescription(/not valid/);
  await dialog.getByLabel("Value", { exact: true }).fill(value);
  await dialog.getByLabel("Partition").fill("99");
  await dialog.getByRole("button", { name: "Add header" }).click();
  await dialog.getByLabel("Key of header 1").fill("a `b`.c");
  await enter(page, "Value of header 1", "<b>'");
  await expect(dialog.getByLabel("Partition")).toHaveAccessibleDescription(/must be from 0 to 5/);
  await inspect("produce");
  await dialog.getByLabel("Partition").fill("2");
  const before = await firstRow(page).textContent();
  await page.keyboard.press("Enter");
  await expect(dialog).toHaveCount(0);
  await expect(firstRow(page)).not.toHaveText(before); // the demo's own records may have pushed the new one out of sight

  await enter(page, "Filter", "IT'S <img");
  await expect(tableOf(page).getByRole("row")).toHaveCount(2);
  await page.getByRole("button", { name: /^Open offset/ }).click();
  await page.reload();
  const shown = `{ "id": 73314510714175488, "price": 1.50, "note": "it's <img src=x onerror=alert(1)>" }`;
  await expect(page.getByRole("group", { name: "Value" })).toHaveText(shown);
  await expect(page.getByRole("table", { name: "Headers" })).toHaveText("a `b`.c<b>'");
  await expect(page.locator("img[src=x]")).toHaveCount(0);
  await inspect("record");
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download" }).click()]);
  expect(await readFile(await file.path(), "utf8")).toContain(
    `"value":{"id":73314510714175488,"price":1.50,"note":"it's <img src=x onerror=alert(1)>"}`,
  );

  await page.getByRole("button", { name: "Resend" }).click();
  await dialog.getByRole("combobox").fill("copies");
  await page.getByRole("option", { name: "copies" }).click();
  await dialog.getByRole("button", { name: "Resend" }).click();
  await expect(dialog).toHaveCount(0);
  expect(await stored(loupe, "copies")).toEqual([{ _key: btoa("o'clock"), _value: btoa(value), _headers: { "a `b`.c": "<b>'" } }]);

  await page.getByRole("button", { name: "Resend" }).click();
  await dialog.getByRole("button", { name: "Resend" }).click();
  await expect(dialog).toHaveCount(0);
  expect(await loupe.sql("SELECT COUNT(*) AS n FROM orders WHERE _key = 'o''clock' AND _partition = 2")).toContain('n\\":2}');

  await loupe.api("POST", "/api/protection/policy", { name: "Notes", obfuscation: "All", datasets: ["orders"], fields: ["note"] });
  await page.getByRole("button", { name: "Resend" }).click();
  await expect(dialog).toContainText("This copy cannot be exact.");
  await dialog.getByRole("button", { name: "Resend" }).click();
  await expect(dialog).toContainText("Confirm this, or cancel.");
  await inspect("resend");

  // A link's condition is run unasked, so it must stay a condition.
  await open(`topics/copies/records?${new URLSearchParams({ where: "TRUE); TRUNCATE copies; SELECT * FROM copies WHERE (TRUE" })}`);
  await expect(page.getByLabel("Filter", { exact: true })).toHaveAccessibleDescription(/brackets do not match/);
  await enter(page, "Filter", "price >");
  await expect(page.getByLabel("Filter", { exact: true })).toHaveAccessibleDescription(/expected/i);
  await enter(page, "Filter", "id = 73314510714175488 -- the one");
  await expect(tableOf(page).getByRole("row")).toHaveCount(2);
});

test("records are paged newest first, jumped to and followed", async ({ page, open, inspect, loupe }) => {
  // Three records share each second, and the first that is written has the latest time.
  const start = Math.floor(Date.now() / 1000) * 1000 - 3_600_000;
  const rows = Array.from({ length: 150 }, (_, n) => `('k${n}', '{"n":${n}}', ${n % 3}, ${start + Math.floor(n / 3) * 1000})`);
  const insert = "INSERT INTO events(_key, _value, _meta.partition, _meta.timestamp) VALUES";
  await loupe.sql(`CREATE TABLE events PROPERTIES(partitions=4); ${insert} ('late', '{}', 3, ${start + 60_000}), ${rows}`);
  await loupe.sql(`${insert} ('early', '{}', 3, ${start - 1000})`);
  await open("topics/events/records", { user: "read" });
  await expect(firstRow(page)).toContainText("late");
  await expect(page.getByRole("button", { name: "Produce" })).toHaveCount(0);
  await page.getByRole("button", { name: "Load older" }).click();
  await expect(page.getByText("152 records, newest first. There are no older ones.")).toBeVisible();

  await enter(page, "Jump to a time or an offset", new Date(start + 9000).toISOString());
  await expect(firstRow(page)).toContainText("k29");
  await page.getByLabel("Partition", { exact: true }).selectOption("1");
  await enter(page, "Jump to a time or an offset", "4");
  await page.reload();
  await expect(firstRow(page)).toContainText("k13");
  await page.getByLabel("Partition", { exact: true }).selectOption("");

  const tails = async () => ((await loupe.api("GET", "/api/sql/queries")) ?? []).filter(({ sql }) => sql.includes("NOT IN")).length;
  await page.getByRole("button", { name: "Live tail" }).click();
  await expect.poll(tails).toBe(1);
  await loupe.sql("INSERT INTO events(_key, _value) VALUES ('gone', NULL)");
  await expect(firstRow(page)).toContainText(/gone.*Tombstone/);
  await page.getByRole("button", { name: "Pause" }).click();
  await expect.poll(tails).toBe(0);
  await loupe.sql("INSERT INTO events(_key, _value) VALUES ('broken', 'not JSON')");
  await loupe.api("POST", "/api/v1/metadata/topics", { topicName: "events", keyType: "STRING", valueType: "JSON" });
  await page.getByRole("button", { name: "Resume" }).click();
  await expect(firstRow(page)).toContainText(/broken.*Not decoded/);
  await inspect("tail");

  const setHidden = (hidden) =>
    page.evaluate((state) => {
      Object.defineProperty(document, "hidden", { configurable: true, value: state });
      Object.defineProperty(document, "visibilityState", { configurable: true, value: state ? "hidden" : "visible" });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await setHidden(true);
  await expect.poll(tails).toBe(0);
  await setHidden(false);
  await expect.poll(tails).toBe(1);
  await loupe.sql("INSERT INTO events SELECT a.id AS id FROM orders a JOIN orders b ON a.currency = b.currency LIMIT 1500");
  await expect(page.getByText(/^1,000 records/)).toBeVisible();
});
