import { expect, password, test } from "./support/index.js";

const copying = (target) => `SET defaults.topic.autocreate = true; INSERT INTO ${target} SELECT STREAM * FROM payments`;

test("a processor is created after a preview, paused, scaled and deleted", async ({ page, open, inspect, loupe }) => {
  const name = "<b>large 50% é";
  const dialog = page.getByRole("dialog");
  const fact = (label) => page.locator(`dt:text-is("${label}") + dd`);
  const act = async (label) => {
    await page.getByRole("button", { name: "Actions", exact: true }).click();
    await page.getByRole("menuitem", { name: label }).click();
  };
  await open("processors");
  await page.getByRole("button", { name: "Create processor" }).click();
  await dialog.getByLabel("Name", { exact: true }).fill(name);
  const editor = dialog.getByRole("textbox", { name: "SQL" });
  await editor.fill(`${copying("large")}\nWHERE nothing(amount)`);
  await expect(dialog.locator(".cm-lintRange-error").first()).toContainText("nothing");
  await dialog.getByRole("button", { name: "Preview" }).click();
  await expect(dialog.getByRole("alert")).toContainText("Line 2, column 7");
  await expect(editor).toBeFocused();
  await page.keyboard.press("Escape"); // for the editor, and not for the dialog
  await editor.press("Control+a");
  await page.keyboard.insertText(copying("large"));
  await dialog.getByRole("button", { name: "Preview" }).click();
  await expect(dialog.getByRole("status", { name: "Dry run" })).toContainText("It will read payments and write large");
  await inspect("processor-new");
  await dialog.getByRole("button", { name: "Create", exact: true }).click();

  await expect(page.getByRole("heading", { name })).toBeVisible();
  await expect(fact("Records written")).toHaveText(/^[1-9]/);
  await inspect("processor");
  await act("Scale");
  await dialog.getByLabel("Runners").fill("2");
  await page.keyboard.press("Enter");
  await expect(fact("Runners")).toHaveText("2 of 2");
  await act("Pause");
  await expect(fact("Runners")).toHaveText("0 of 2");
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.getByText("from 1 to 2 runners")).toBeVisible();
  await act("Resume");
  await expect(page.getByText("Running", { exact: true })).toBeVisible();

  await act("Delete");
  await expect(dialog).toContainText("The output is kept, in large.");
  await dialog.getByLabel(/to confirm/).fill(name);
  await dialog.getByRole("button", { name: "Delete processor" }).click();
  await expect(page.getByRole("heading", { name: "Processors" })).toBeVisible();
  await expect(page.getByRole("link", { name })).toHaveCount(0);
  expect((await loupe.api("GET", "/api/topics/large")).topicName).toBe("large");
});

test("the topology follows changes, and a reader sees a failure and no actions", async ({ page, open, inspect, loupe }) => {
  await loupe.api("POST", "/api/v1/user", { username: "rita", password, groups: ["read"] });
  await open("topology", { user: "rita" });
  const graph = page.getByRole("group", { name: "Graph" });
  const node = (name) => graph.getByRole("link", { name, exact: true });
  await expect(node("fraud-scoring")).toBeVisible();
  await loupe.api("POST", "/api/v1/streams", { name: "copier", sql: copying("copies") });
  await expect(node("copies")).toBeVisible();
  const lefts = await Promise.all(["payments", "copier", "copies"].map(async (name) => (await node(name).boundingBox()).x));
  expect(lefts[0] < lefts[1] && lefts[1] < lefts[2]).toBe(true);
  await inspect("topology");

  await node("Focus on copier").press("Enter");
  await expect(graph.getByRole("listitem")).toHaveCount(3);
  await page.getByText("Table", { exact: true }).click();
  const row = page.getByRole("row").filter({ hasText: "Processor" });
  await expect(row.getByRole("link")).toHaveText(["copier", "payments", "copies", "Focus"]);
  await inspect("topology-table");
  await row.getByRole("link", { name: "copier", exact: true }).click();
  await page.getByRole("navigation", { name: "Parts of copier" }).getByRole("link", { name: "Topology" }).click();
  await expect(graph.getByRole("listitem")).toHaveCount(3);

  await loupe.api("POST", "/api/topics", { topicName: "broken", partitions: 1, replication: 1 });
  await loupe.api("POST", "/api/metadata/topics/broken?keyType=STRING&valueType=STRING");
  await loupe.sql("INSERT INTO broken(_key, _value) VALUES ('k', 'not JSON')");
  await loupe.api("POST", "/api/metadata/topics/broken?keyType=STRING&valueType=JSON");
  const sql = "SET defaults.topic.autocreate = true; INSERT INTO mended SELECT STREAM n FROM broken";
  await loupe.api("POST", "/api/v1/streams", { name: "strict", sql });
  await page.getByRole("link", { name: "Processors" }).first().click();
  await expect(page.getByRole("row").filter({ hasText: "strict" })).toContainText(/Failed.*offset 0/);
  await expect(page.getByRole("button", { name: /^(Actions|Create)/ })).toHaveCount(0);
  await inspect("processors");
  await page.getByRole("link", { name: "Alerts", exact: true }).click();
  await page.getByRole("link", { name: "strict", exact: true }).click();
  await expect(page.getByRole("alert")).toContainText("It has failed");
  await page.getByRole("link", { name: "Logs" }).click();
  await expect(page.getByRole("row").filter({ hasText: "the processor has failed" })).toBeVisible();
});
