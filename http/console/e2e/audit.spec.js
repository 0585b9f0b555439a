import { expect, test } from "./support/index.js";

const create = (loupe, topicName) =>
  loupe.api("POST", "/api/topics", { topicName, partitions: 2, replication: 1, configs: { "retention.ms": "7200000" } });
const retain = (loupe, topic, value) => loupe.api("PUT", `/api/configs/topics/${topic}`, { configs: [{ key: "retention.ms", value }] });

test("a change appears in the open timeline, and is undone", async ({ page, open, inspect, loupe }) => {
  await create(loupe, "ledger");
  await open("audit");
  await expect(page.getByRole("row", { name: /admin created topic ledger/ })).toBeVisible();
  await expect(page.getByRole("row", { name: /admin created topic ledger/ }).getByRole("button")).toHaveCount(0);
  await retain(loupe, "ledger", "3600000");
  const change = page.getByRole("row", { name: /reconfigured topic ledger: retention.ms from 7200000 to 3600000/ });
  await expect(change).toBeVisible();
  await inspect("timeline");

  await change.getByRole("link").click();
  await expect(page.getByRole("dialog").getByRole("row", { name: "configs.retention.ms 7200000 3600000" })).toBeVisible();
  await inspect("event");
  await page.getByRole("button", { name: "Undo", exact: true }).click();
  await expect(page.getByRole("dialog").getByRole("row", { name: "configs.retention.ms 3600000 7200000" })).toBeVisible();
  await page.getByLabel(/to confirm/).fill("ledger");
  await inspect("undo");
  await page.getByRole("button", { name: "Undo change" }).click();
  await expect(page.getByRole("row", { name: /to undo event/ })).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  const { config } = await loupe.api("GET", "/api/topics/ledger");
  expect(config.find(({ name }) => name === "retention.ms").originalValue).toBe("7200000");

  await change.getByRole("button", { name: /Undo/ }).click();
  await expect(page.getByText(/have changed since event/)).toBeVisible();

  await open("topics/ledger/history", { user: "read" });
  await expect(change).toBeVisible();
  await expect(page.getByRole("button", { name: /Undo/ })).toHaveCount(0);
});

test("the slider shows a deleted topic, and two moments are compared", async ({ page, open, inspect, loupe }) => {
  await create(loupe, "ledger");
  const { seq } = await loupe.api("GET", "/api/v1/journal/state?kind=cluster");
  await open("audit/past");
  const ledger = page.getByRole("row", { name: /^ledger 2 1 retention.ms: 7200000/ });
  await expect(ledger).toBeVisible();
  await retain(loupe, "orders", "3600000");
  await loupe.api("DELETE", "/api/topics/ledger");
  await expect(ledger).toHaveCount(0);

  await expect(async () => {
    await page.getByRole("slider", { name: "Moment" }).press("PageDown");
    await expect(ledger).toBeVisible({ timeout: 1000 });
  }).toPass();
  await inspect("past");
  await page.getByLabel("Exact time or event").fill("2001-01-01 09:00");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Exact time or event")).toHaveAccessibleDescription(/before the first event/);

  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByLabel("From", { exact: true }).fill(String(seq));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("article", { name: "Topics: ledger" })).toContainText(/Removed.*by admin.*admin deleted topic ledger/);
  await expect(page.getByRole("article", { name: "Topics: orders" })).toContainText(/Changed.*by admin.*retention.ms.*3600000/);
  await inspect("compare");
});

test("the timeline is filtered, and shows older events on demand", async ({ page, open, loupe }) => {
  await create(loupe, "ledger");
  for (let n = 1; n <= 50; n++) await retain(loupe, "ledger", String(7200000 + n));
  await open("audit");
  await page.getByLabel("Topic", { exact: true }).fill("ledger");
  await page.keyboard.press("Enter");
  await expect(page.getByText("51 events", { exact: true })).toBeVisible();
  await page.getByLabel("Kind").selectOption("Topics");
  await page.getByRole("switch", { name: "All events" }).press("Space");
  await page.getByRole("button", { name: "Show older" }).click();
  await expect(page.getByText("102 events", { exact: true })).toBeVisible();
  await retain(loupe, "ledger", "3600000");
  await expect(page.getByText("104 events", { exact: true })).toBeVisible();

  await page.getByLabel("From", { exact: true }).fill("teatime");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("From", { exact: true })).toHaveAccessibleDescription(/must be a time/);

  await open("consumers/fraud-scoring/history");
  await expect(page.getByRole("row", { name: /found group fraud-scoring/ })).toBeVisible();
  await open("");
  await page.getByRole("link", { name: /admin reconfigured topic ledger.* to 3600000/ }).click();
  await expect(page.getByRole("dialog")).toContainText("topic.reconfigured");
});
