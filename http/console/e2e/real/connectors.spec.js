import { rmSync, writeFileSync } from "node:fs";
import { expect as quickly, test } from "../support/index.js";

const expect = quickly.configure({ timeout: 60_000 }); // Connect's workers rebalance after each change

test("a connector is created, fails, is restarted by a rule, is paused and is deleted", async ({ page, open, inspect, loupe }, info) => {
  test.slow();
  const name = "from the console é@";
  const path = `/api/proxy-connect/dev/connectors/${encodeURIComponent(name)}`;
  const [failFile, dialog] = [info.outputPath("fail"), page.getByRole("dialog")];
  const config = { "tasks.max": 1, "fail.file": failFile, handshake: "hunter2" };
  const tasks = page.getByRole("table", { name: "Tasks" }).locator("tbody tr");
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const tab = (name) => page.getByRole("link", { name, exact: true }).click();
  const choose = async (action) => {
    await press("Actions");
    await page.getByRole("menuitem", { name: action }).click();
  };

  await open("connectors");
  await press("Create connector");
  await dialog.getByLabel("Name").fill(name);
  await dialog.getByLabel("Plugin").selectOption("loupe.stack.FlakyConnector");
  await dialog.getByLabel("Config").fill(JSON.stringify({ ...config, "tasks.max": "many" }, null, 2));
  await press("Create");
  await expect(dialog.getByLabel("Config")).toHaveAccessibleDescription(/tasks\.max/);
  await inspect("connector-create");
  await dialog.getByLabel("Config").fill(JSON.stringify(config));
  await press("Create");
  await expect(tasks).toHaveText([/Running/]);

  await tab("Config");
  await press("Edit config");
  const shown = JSON.parse(await dialog.getByLabel("Config").inputValue());
  expect(shown.handshake).toBe("********");
  await dialog.getByLabel("Config").fill(JSON.stringify({ ...shown, "tasks.max": 2 }, null, 2));
  await press("Preview");
  await expect(dialog.getByRole("table", { name: "Changes" }).locator("tbody td")).toHaveText(["tasks.max", "1", "2"]);
  await inspect("connector-edit");
  await press("Save");
  await tab("Tasks");
  await expect(tasks).toHaveText([/Running/, /Running/]);
  const again = await loupe.api("PUT", `${path}/config?dryRun=true`, { ...shown, "tasks.max": 2, handshake: "hunter2" });
  expect(again.action, "the secret is kept").toBe("none");

  writeFileSync(failFile, "");
  await expect(tasks).toHaveText([/Failed/, /Failed/]);
  await expect(page.getByRole("group", { name: "Trace" }).first()).toContainText("told to fail");
  await expect(page.locator("body")).not.toContainText("hunter2");
  await inspect("connector");
  await page.getByRole("link", { name: "Connectors" }).first().click();
  await page.getByLabel("Only failed").check();
  await expect(page.getByRole("row", { name })).toContainText(/Tasks failed.*0 of 2/);
  await inspect("connectors");

  await open(`connectors/dev/${encodeURIComponent(name)}`, { user: "rita" });
  await expect(tasks).toHaveCount(2);
  await expect(page.getByRole("button", { name: /Restart|Actions/ })).toHaveCount(0);

  await open(`connectors/dev/${encodeURIComponent(name)}`);
  rmSync(failFile);
  await press("Restart task 0");
  await expect(tasks).toHaveText([/Running/, /Failed/]);
  await tab("Auto-restart");
  await press("Turn on auto-restart");
  await dialog.getByLabel("Attempts").fill("2");
  await page.keyboard.press("Enter");
  await expect(page.getByText(/up to 2 attempts/)).toBeVisible();
  await inspect("connector-auto-restart");
  await tab("Tasks");
  await expect(tasks).toHaveText([/Running/, /Running/]);

  await choose("Pause");
  await expect(tasks).toHaveText([/Paused/, /Paused/]);
  await choose("Resume");
  await expect(tasks).toHaveText([/Running/, /Running/]);
  await tab("History");
  await expect(page.getByRole("region", { name, exact: true })).toContainText(/paused/i);
  await inspect("connector-history");

  await choose("Delete");
  await expect(dialog).toContainText("This stops 2 tasks");
  await dialog.getByLabel(/to confirm/).fill(name);
  await press("Delete connector");
  await expect(page.getByRole("heading", { name: "Connectors" })).toBeVisible();
  await expect(loupe.api("GET", path)).rejects.toThrow("404");
});
