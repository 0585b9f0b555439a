import { expect, password, test } from "./support/index.js";

/** The steps that the tabs have in common. */
function steps(page) {
  const dialog = page.getByRole("dialog");
  const field = (label) => page.getByLabel(label, { exact: true }).and(page.locator("input, select"));
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const choose = async (of, action) => {
    await page.getByRole("button", { name: `Actions for ${of}` }).click();
    await page.getByRole("menuitem", { name: action }).click();
  };
  return {
    dialog,
    field,
    press,
    choose,
    tab: (name) => page.getByRole("navigation", { name: "Parts of Admin" }).getByRole("link", { name, exact: true }).click(),
    row: (text) => page.getByRole("row").filter({ hasText: text }),
    async join(group) {
      await field("Groups").fill(group);
      await page.getByRole("option", { name: group, exact: true }).click();
      await page.keyboard.press("Tab");
    },
    async confirm(of, action, name, says) {
      await choose(of, action);
      await expect(dialog).toContainText(says);
      await page.getByLabel(/to confirm/).fill(name);
      await dialog.getByRole("button", { name: action }).click();
    },
  };
}

/** The names of the topics that a token shows, or the status of its refusal. */
async function topicsFor(loupe, token) {
  const response = await fetch(`${loupe.url}/api/topics`, { headers: { "X-Kafka-Lenses-Token": token } });
  return response.ok ? (await response.json()).map(({ topicName }) => topicName) : response.status;
}

test("a group confines its users and service accounts", async ({ page, open, inspect, loupe }) => {
  const { dialog, field, press, choose, tab, row, join, confirm } = steps(page);
  await open("admin/groups");
  await press("Create group");
  await field("Name").fill("admin");
  await field("Topics").fill("pay.+");
  await press("Create");
  await expect(dialog.getByText(/already a group named/)).toBeInViewport();
  await field("Name").fill("pay team");
  await press("Create");
  await expect(field("Topics")).toHaveAccessibleDescription(/not a regular expression/);
  await field("Topics").press("Backspace");
  await field("Topics").fill("pay*");
  await field("Topics").press("Enter");
  await page.getByRole("checkbox", { name: "QueryTopic" }).check();
  await inspect("group-editor");
  await press("Create");
  await expect(row("pay team")).toContainText("pay*");
  await inspect("groups");

  await tab("Users");
  await expect(row("nodata")).toContainText("Configuration");
  await expect(page.getByRole("button", { name: /^Actions for/ })).toHaveCount(0);
  await press("Create user");
  await field("Name").fill("ann@example.com");
  await field("Password").fill(password);
  await join("pay team");
  await press("Create");
  await expect(row("ann@example.com")).toContainText("pay team");
  await choose("ann@example.com", "Edit");
  await field("E-mail").fill("ann@pay.example");
  await press("Save");
  await expect(row("ann@pay.example")).toContainText("pay team");
  await choose("ann@example.com", "Set password");
  await field("New password").fill("another one");
  await press("Set password");
  await expect(dialog).toHaveCount(0);
  await inspect("users");
  const anns = await loupe.api("POST", "/api/login", { user: "ann@example.com", password: "another one" });
  expect(await topicsFor(loupe, anns)).toEqual(["payments"]);

  await tab("Service accounts");
  await press("Create service account");
  await field("Name").fill("deploy");
  await join("pay team");
  await press("Create");
  const shown = dialog.getByRole("group", { name: "Token" });
  const first = await shown.innerText();
  expect(await topicsFor(loupe, first)).toEqual(["payments"]);
  await press("Done");
  await confirm("deploy", "Rotate token", "deploy", "stops working at once");
  const second = await shown.innerText();
  await inspect("token");
  await press("Done");
  expect([await topicsFor(loupe, first), await topicsFor(loupe, second)]).toEqual([401, ["payments"]]);
  await confirm("deploy", "Revoke token", "deploy", "pay team");
  await expect(row("deploy")).toContainText("No token");
  expect(await topicsFor(loupe, second)).toBe(401);
  await confirm("deploy", "Delete", "deploy", "will be deleted");
  await expect(page.getByText("No service accounts")).toBeVisible();

  // A copy is edited without losing anything, and a group with members stays.
  await tab("Groups");
  await choose("pay team", "Delete");
  await expect(dialog).toContainText("still has members");
  await press("Cancel");
  await choose("write", "Copy");
  await press("Copy group");
  await expect(page.getByRole("heading", { name: "Group write-copy" })).toBeVisible();
  const copied = await loupe.api("GET", "/api/v1/group/write-copy");
  await press("Actions");
  await page.getByRole("menuitem", { name: "Edit" }).click();
  await field("Description").fill("Ours");
  await press("Save");
  await expect(dialog).toHaveCount(0);
  expect(await loupe.api("GET", "/api/v1/group/write-copy")).toEqual({ ...copied, description: "Ours" });
  await inspect("group");

  await tab("Users");
  await confirm("ann@example.com", "Delete", "ann@example.com", "logged out at once");
  await expect(row("ann@example.com")).toHaveCount(0);
  expect(await topicsFor(loupe, anns)).toBe(401);
});

test("ACLs, quotas and topic settings", async ({ page, open, inspect, loupe }) => {
  const { field, press, choose, tab, row, confirm } = steps(page);
  await open("admin/acls");
  await press("Add ACL");
  await field("Principal").fill("ann");
  await field("Resource name").fill("orders");
  await press("Add");
  await expect(field("Principal")).toHaveAccessibleDescription(/must be a type and a name/);
  await field("Principal").fill("User:ann");
  await press("Add");
  await expect(row("User:ann")).toContainText("orders");
  expect(await loupe.api("GET", "/api/acl")).toMatchObject([{ principal: "User:ann", operation: "Read", resourceName: "orders" }]);
  await inspect("acls");
  await confirm("Allow User:ann", "Delete", "User:ann", "no longer allow User:ann");
  await expect(page.getByText("No ACLs")).toBeVisible();

  await tab("Quotas");
  await loupe.api("PUT", "/api/quotas/clients", { producer_byte_rate: 1024 });
  await press("Set quota");
  await field("User").fill("CN=ann/ops");
  await field("Produce").fill("1,048,576");
  await field("Consume").fill("fast");
  await press("Save");
  await expect(field("Consume")).toHaveAccessibleDescription(/must be a number above 0/);
  await field("Consume").fill("2048");
  await press("Save");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await field("To user").fill("CN=ann/ops");
  await expect(row("1,024 B/s for the default client")).toContainText("1,048,576 B/s");
  await inspect("quotas");
  await choose("user CN=ann/ops", "Edit");
  await field("Produce").clear();
  await press("Save");
  await confirm("user CN=ann/ops", "Remove", "CN=ann/ops", "lifted: consume 2,048 B/s.");
  await confirm("the default client", "Remove", "default", "produce 1,024 B/s");
  await expect(page.getByText("No quotas")).toBeVisible();

  await tab("Topic settings");
  const path = "/api/v1/kafka/topic/policy";
  await field("Minimum partitions").fill("5");
  await field("Maximum partitions").fill("2");
  await field("Maximum time").fill("7");
  await field("Names allowed").selectOption("Team and subject");
  await press("Save settings");
  await expect(field("Maximum partitions")).toHaveAccessibleDescription(/below partitions.min of 5/);
  await inspect("topic-settings");
  await field("Maximum partitions").fill("12");
  await press("Save settings");
  await expect(page.getByText("Saved the topic settings.")).toBeVisible();
  const { config, naming } = await loupe.api("GET", path);
  expect(config).toMatchObject({ partitions: { min: 5, max: 12 }, retention: { time: { max: 604_800_000 }, size: { max: -1 } } });
  expect(naming.description).toContain("payments.refunds");
  await loupe.api("PUT", path, { config: { ...config, replication: { min: 4 } }, naming });
  await expect(field("Minimum replication")).toHaveValue("4");
  await expect(page.getByText(/cannot meet these settings/)).toBeVisible();

  await loupe.api("POST", "/api/v1/group", { name: "viewers", adminPermissions: ["ViewKafkaSettings", "ViewLogs"] });
  await loupe.api("POST", "/api/v1/user", { username: "vic", password, groups: ["viewers"] });
  await open("admin/topic-settings", { user: "vic" });
  await expect(page.getByRole("navigation", { name: "Parts of Admin" }).getByRole("link")).toHaveText(["ACLs", "Quotas", "Topic settings"]);
  await expect(field("Maximum time")).not.toBeEditable();
  await expect(page.getByRole("button", { name: "Save settings" })).toHaveCount(0);

  // The demo always has an authorizer, so this answer stands in for a cluster without one.
  const message = "the cluster has no authorizer, and so no ACLs; its brokers need authorizer.class.name";
  await page.route("**/api/acl", (route) => route.fulfill({ status: 400, json: { message } }));
  await tab("ACLs");
  await expect(page.getByText("This cluster has no authorizer")).toBeVisible();
});

test("a data policy masks a field, and the logs can be searched", async ({ page, open, inspect, loupe }) => {
  const { dialog, field, press, choose, tab, row, confirm } = steps(page);
  await loupe.api("POST", "/api/topics", { topicName: "cards" });
  await loupe.sql(`INSERT INTO cards (_key, card) VALUES ('a', '4111222233334444')`);
  const read = () => loupe.sql("SELECT * FROM cards");
  await open("admin/data-policies");
  await press("Create policy");
  await field("Name").fill("Card numbers");
  await field("Mode").selectOption("Last-4");
  await field("Topics").fill("card*");
  await press("Create");
  await expect(field("Fields")).toHaveAccessibleDescription(/needs fields/);
  await expect(dialog).toContainText("Here it affects cards.");
  await field("Fields").fill("card");
  await press("Create");
  await row("Card numbers").getByRole("link", { name: "1 topic" }).click();
  await expect(page.getByRole("link", { name: "cards", exact: true })).toBeVisible();
  expect(await read()).toContain("*****4444");
  await choose("Card numbers", "Edit");
  await field("Mode").selectOption("First-2");
  await press("Save");
  await expect(row("Card numbers")).toContainText("First-2");
  expect(await read()).toContain("41*****");
  await inspect("data-policies");
  await confirm(
    "Card numbers",
    "Delete",
    "Card numbers",
    "no longer mask card in the topics card*, in any environment. Here that affects cards.",
  );
  await expect(page.getByText("No data policies")).toBeVisible();
  expect(await read()).toContain("4111222233334444");

  await tab("Logs");
  await page.getByRole("radiogroup", { name: "Log" }).getByText("Metrics").click();
  await page.getByRole("searchbox").fill("sweep");
  await expect(row("sweep").nth(1)).toBeVisible();
  const [newer, older] = (await row("sweep").allInnerTexts()).map((text) => Number(/number=(\d+)/.exec(text)[1]));
  expect(newer).toBeGreaterThan(older);
  await expect(row("heapBytes")).toHaveCount(0);
  await inspect("logs");
  await row("sweep").last().getByRole("button").click();
  await expect(dialog).toContainText("unreadGroups=");
});
