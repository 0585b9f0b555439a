import { expect, test } from "./support/index.js";

const groupOf = (loupe, id) => loupe.api("GET", `/api/v1/consumers/${encodeURIComponent(id)}`);
const commitsOf = async (loupe, id) => (await groupOf(loupe, id)).partitions.map(({ offset }) => offset);

test("a group with an awkward name opens, and is reset and deleted after a preview", async ({ page, open, inspect, loupe }) => {
  const id = "team a/50%@eu 100%2F";
  await loupe.api("GET", `/shop/stream/poll/${encodeURIComponent(id)}/orders`); // commits at the end
  await open("consumers");
  await expect(page.getByRole("link", { name: id })).toBeVisible();
  await inspect("consumers");
  await page.getByRole("switch", { name: "Show inactive groups" }).uncheck();
  await expect(page.getByRole("link", { name: id })).toHaveCount(0);
  await expect(page.getByRole("link", { name: "fraud-scoring", exact: true })).toBeVisible();
  await page.getByRole("switch", { name: "Show inactive groups" }).check();
  await page.getByRole("link", { name: id }).click();
  await expect(page.getByRole("heading", { name: id })).toBeVisible();

  const dialog = page.getByRole("dialog");
  const confirm = async (verb) => {
    await expect(dialog.getByRole("button", { name: verb })).toBeDisabled();
    await dialog.getByLabel(/to confirm/).fill(id);
    await dialog.getByRole("button", { name: verb }).click();
    await expect(dialog).toHaveCount(0);
  };
  const before = await commitsOf(loupe, id);
  expect(Math.min(...before)).toBeGreaterThan(0);
  await page.getByRole("button", { name: "Reset offsets" }).click();
  await dialog.getByLabel("Move to").selectOption("timestamp");
  await dialog.getByLabel("Time").fill("2001-01-01T09:00");
  await dialog.getByRole("button", { name: "Preview" }).click();
  const total = before.reduce((sum, offset) => sum + offset).toLocaleString("en-GB");
  await expect(dialog).toContainText(`${before.length} partitions would move. The group would read ${total} offsets again.`);
  await inspect("consumers-reset");
  expect(await commitsOf(loupe, id)).toEqual(before);
  await confirm("Reset offsets");
  expect(await commitsOf(loupe, id)).toEqual(before.map(() => 0));

  await page.getByRole("button", { name: "Actions for orders partition 1" }).click();
  await page.getByRole("menuitem", { name: "Reset this partition" }).click();
  const offset = dialog.getByRole("textbox", { name: "Offset" });
  await offset.fill("9007199254740993");
  await page.keyboard.press("Enter");
  await expect(offset).toHaveAccessibleDescription(/Offset 9007199254740993 is outside partition 1/);
  await offset.fill("7");
  await page.keyboard.press("Enter");
  await confirm("Reset offsets");
  expect(await commitsOf(loupe, id)).toEqual(before.map((_, partition) => (partition === 1 ? 7 : 0)));

  await page.getByRole("button", { name: "Actions", exact: true }).click();
  await page.getByRole("menuitem", { name: "Delete group" }).click();
  await expect(dialog).toContainText(`${before.length} commits would be deleted.`);
  await confirm("Delete group");
  await expect(page.getByRole("heading", { name: "Consumers" })).toBeVisible();
  await expect(groupOf(loupe, id)).rejects.toThrow(/404/);
});

test("lag moves in an open page, and only an inactive group is changed, by those who may", async ({ page, open, inspect, loupe }) => {
  await open("consumers/fraud-scoring");
  const chart = page.getByRole("img", { name: /^Lag in records\. payments: latest \d/ });
  const lag = page.getByRole("definition").first();
  await expect(lag).toHaveText(/\d/);
  const [drawn, shown] = [await chart.getAttribute("aria-label"), await lag.innerText()];
  await expect(lag).not.toHaveText(shown);
  await expect(chart).not.toHaveAttribute("aria-label", drawn);
  await expect(chart.locator("canvas")).toBeVisible();
  await inspect("consumers-group");
  await page.getByText("7 d", { exact: true }).click();
  await expect(page).toHaveURL(/range=7d/);
  await expect(page.getByRole("region", { name: "Lag in records" })).toContainText("Peak of each 1 h");

  const dialog = page.getByRole("dialog");
  await page.getByRole("button", { name: "Reset offsets" }).click();
  await expect(dialog).toContainText("stop the application first");
  await expect(dialog.getByRole("button", { name: "Preview" })).toBeDisabled();
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Members" }).click();
  await expect(page.getByRole("table", { name: "Members" })).toContainText("payments 0");
  await inspect("consumers-members");

  await loupe.api("GET", "/shop/stream/poll/nightly-export/stock");
  await open("consumers/nightly-export");
  await expect(page.getByRole("link", { name: "stock" }).first()).toBeVisible();
  await page.getByRole("button", { name: "Actions", exact: true }).click();
  await page.getByRole("menuitem", { name: "Delete offsets on a topic" }).click();
  await dialog.getByLabel("Topic").selectOption("stock");
  await dialog.getByRole("button", { name: "Preview" }).click();
  await dialog.getByLabel(/to confirm/).fill("nightly-export");
  await dialog.getByRole("button", { name: "Delete offsets" }).click();
  await expect(dialog).toHaveCount(0);
  expect((await groupOf(loupe, "nightly-export")).topics.map(({ topic }) => topic)).toEqual(["orders"]);

  await open("consumers/nightly-export", { user: "read" });
  await expect(page.getByRole("table", { name: "Partitions of the group" })).toBeVisible();
  await expect(page.getByRole("button", { name: /Reset|Actions/ })).toHaveCount(0);
});
