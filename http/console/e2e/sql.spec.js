import { readFile } from "node:fs/promises";
import { expect, test } from "./support/index.js";

const editorOf = (page) => page.getByRole("textbox", { name: "SQL", exact: true });
const outcomeOf = (page) => page.getByRole("status", { name: "Outcome" });

async function run(page, sql) {
  await editorOf(page).press("Control+a");
  await page.keyboard.insertText(sql);
  await page.keyboard.press("Control+Enter");
}

async function downloaded(page, kind) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: `Download ${kind}` }).click()]);
  return readFile(await file.path(), "utf8");
}

test("a query is completed, corrected, run, downloaded exactly, remembered and shared", async ({ page, open, inspect, loupe }) => {
  const value = `{"id":73314510714175488,"price":1.50,"7":-2,"note":"<img src=x onerror=alert(1)>","sum":"=1+1"}`;
  await loupe.sql(`CREATE TABLE odd.rows-1; INSERT INTO odd.rows-1(_key, _value) VALUES ('k', '${value}')`);
  await open("sql");
  const editor = editorOf(page);

  // The emoji is one character to the server, and two to the editor.
  await editor.fill("/* 😀😀 */ SELECT * FORM x");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("FORM");
  await expect(page.getByRole("status", { name: "Remark" })).toContainText("Expected a comma or FROM");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("alert")).toContainText("Line 1, column 19.");

  await editor.fill("/* 😀😀 */ SELECT * FROM ");
  await editor.pressSequentially("odd.rows-");
  const current = page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)"); // a list for fewer letters ignores clicks
  await current.getByRole("option", { name: "odd.rows-1" }).click();
  const sql = "/* 😀😀 */ SELECT * FROM odd.rows-1";
  await expect(editor).toHaveText(sql);
  await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: "Run", exact: true })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(outcomeOf(page)).toContainText("Finished");
  const cells = ["1", "73314510714175488", "1.50", "-2", "<img src=x onerror=alert(1)>", "=1+1", ""];
  await expect(page.getByRole("table", { name: "Results" }).getByRole("cell")).toHaveText(cells);
  expect(await downloaded(page, "JSON")).toBe(`[\n${value}\n]\n`);
  expect(await downloaded(page, "CSV")).toBe(
    `\ufeff"id","price","7","note","sum"\r\n73314510714175488,1.50,-2,"<img src=x onerror=alert(1)>","'=1+1"\r\n`,
  );
  await page.getByRole("button", { name: "Open row 1" }).click();
  await expect(page.getByRole("group", { name: "Value" })).toContainText(`"price": 1.50, "7": -2`);
  await inspect("studio");

  await page.getByRole("button", { name: "Share" }).click();
  const link = await page.getByRole("group", { name: "Link" }).innerText();
  await open("sql?view=history", { user: "read" });
  await expect(page.getByText("No queries are kept")).toBeVisible();
  await page.goto(link);
  await expect(editor).toHaveText(sql);
  await expect(page.getByText("Nothing has run yet")).toBeVisible();

  await open("sql?view=history");
  await page.getByRole("button", { name: /^Edit .*FORM/ }).click();
  await expect(editor).toContainText("FORM x");
  await inspect("history");
  await page.getByRole("button", { name: "Clear history" }).click();
  await expect(page.getByText("No queries are kept")).toBeVisible();
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("FORM");
});

test("a query says why it ended, and one that deletes asks first", async ({ page, open, inspect, loupe }) => {
  await open("sql");
  await run(page, "SELECT a.id, b.id AS other, a.total, a.customer FROM orders a JOIN orders b ON a.currency = b.currency");
  await expect(page.getByText("reached the server's cap on rows")).toBeVisible();
  await expect(outcomeOf(page)).toContainText("10,000 rows");
  await page.getByRole("group", { name: "Results" }).press("End");
  await expect(page.getByRole("button", { name: "Open row 10000" })).toBeVisible();
  expect(await page.getByRole("row").count()).toBeLessThan(60);
  await inspect("capped");

  await run(page, "SET live=true; SELECT * FROM orders");
  await expect(outcomeOf(page)).toContainText("Running");
  await expect(page.getByRole("button", { name: "Open row 1", exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Stop", exact: true }).click();
  await expect(page.getByText("You stopped the query.")).toBeVisible();
  await expect.poll(async () => (await loupe.api("GET", "/api/sql/queries")) ?? []).toEqual([]);

  await run(page, "SET live=true; SELECT * FROM payments");
  await expect(outcomeOf(page)).toContainText("Running");
  await page.getByText("Running queries").click();
  await page.getByRole("button", { name: /^Stop query/ }).click();
  await expect(page.getByText("No queries are running")).toBeVisible();
  await page.getByText("Results", { exact: true }).click();
  await expect(page.getByText("The query was stopped on the server.")).toBeVisible();

  await loupe.sql("CREATE TABLE doomed; INSERT INTO doomed(_value) VALUES ('a'), ('b')");
  await run(page, "SELECT 'delete' AS word; truncate table `doomed`");
  await expect(page.getByRole("dialog")).toContainText("Deletes every record of doomed. It holds up to 2 records.");
  await page.getByLabel(/to confirm/).fill("doomed");
  await inspect("truncate");
  expect(await loupe.sql("SELECT * FROM doomed")).toContain("data:1");
  await page.getByRole("button", { name: "Run and delete" }).click();
  await expect(outcomeOf(page)).toContainText("Finished");
  expect(await loupe.sql("SELECT * FROM doomed")).not.toContain("data:1");

  await page.route("**/api/v1/sql/data", (route) => route.fulfill({ contentType: "text/event-stream", body: "data:0\n\n" }));
  await run(page, "SELECT * FROM orders");
  await expect(page.getByRole("alert")).toContainText("The connection was cut");
});
