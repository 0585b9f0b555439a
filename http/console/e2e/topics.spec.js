import { expect, password, test } from "./support/index.js";

const policy = {
  config: {
    partitions: { min: 2, max: 6 },
    replication: { min: 1 },
    retention: { size: { max: -1 }, time: { default: 86400000, max: 604800000 } },
  },
  naming: { pattern: "team\\.[a-z]+", description: "team.subject" },
};

async function choose(page, menu, item) {
  await page.getByRole("button", { name: menu, exact: true }).click();
  await page.getByRole("menuitem", { name: item }).click();
}

test("a writer's topic is refused by the policy and then accepted", async ({ page, open, inspect, loupe }) => {
  await loupe.api("PUT", "/api/v1/kafka/topic/policy", policy);
  await open("topics", { user: "write" });
  await expect(page.getByRole("link", { name: "orders" })).toBeVisible();
  await loupe.api("POST", "/api/topics", { topicName: "team.fresh", partitions: 2 });
  await expect(page.getByRole("link", { name: "team.fresh" })).toBeVisible();
  await inspect("list");

  await page.getByRole("button", { name: "Create topic" }).click();
  const field = (name) => page.getByRole("dialog").getByRole("textbox", { name });
  await expect(field("Partitions")).toHaveAccessibleDescription("From 2 to 6.");
  await field("Name").fill("refunds");
  await field("Partitions").fill("7");
  await field("Retention in milliseconds").fill("704800000");
  await field("Description").fill("Money <b>back</b>");
  await page.getByRole("button", { name: "Add config" }).click();
  await page.getByLabel("Key of config 1").first().fill("cleanup.policy");
  await page.getByLabel("Value of config 1").fill("compact");
  await page.keyboard.press("Enter");
  await expect(field("Name")).toHaveAccessibleDescription(/The whole name must match/);
  await expect(field("Partitions")).toHaveAccessibleDescription(/7, above the maximum of 6/);
  await expect(field("Retention in milliseconds")).toHaveAccessibleDescription(/above the maximum of 604800000/);
  await expect(field("Name")).toHaveValue("refunds");
  await expect(field("Partitions")).toHaveValue("7");
  await inspect("create");

  await field("Name").fill("team.refunds");
  await field("Partitions").fill("6");
  await field("Retention in milliseconds").fill("3,600,000");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "team.refunds" })).toBeVisible();
  await expect(page.getByText("Money <b>back</b>")).toBeVisible();
  const created = await loupe.api("GET", "/api/topics/team.refunds");
  expect(created).toMatchObject({ partitions: 6, isCompacted: true });
  expect(created.config).toContainEqual(expect.objectContaining({ name: "retention.ms", value: "3600000" }));
  await page.getByRole("button", { name: "Actions", exact: true }).click();
  await expect(page.getByRole("menuitem")).toHaveText(["Query in SQL studio", "Edit description", "Edit tags"]);
});

test("requests are made, withdrawn, approved and rejected", async ({ page, open, inspect, loupe }) => {
  await open("topics", { user: "nodata" });
  await page.getByRole("button", { name: "Request topic" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("wanted");
  await page.getByRole("textbox", { name: "Partitions" }).fill("2");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("button", { name: "Withdraw wanted" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Approve wanted" })).toHaveCount(0);
  const requester = Object.assign(Object.create(loupe), { token: await loupe.api("POST", "/api/login", { user: "nodata", password }) });
  for (const topicName of ["spare", "mistake"]) await requester.api("POST", "/api/v1/topic-requests", { topicName });
  await page.getByRole("button", { name: "Withdraw mistake" }).click();
  await page.getByRole("button", { name: "Withdraw request" }).click();
  await expect(page.getByRole("row", { name: /mistake Withdrawn/ })).toBeVisible();

  await open("topics?view=requests", { user: "write" });
  await page.getByRole("button", { name: "Reject spare" }).click();
  await page.getByRole("button", { name: "Reject request" }).click();
  await expect(page.getByLabel("Reason")).toHaveAccessibleDescription(/needs a reason/);
  await page.getByLabel("Reason").fill("Use orders");
  await page.getByRole("button", { name: "Reject request" }).click();
  await expect(page.getByRole("row", { name: /spare Rejected.*Use orders/ })).toBeVisible();
  await inspect("requests");
  await page.getByRole("button", { name: "Approve wanted" }).click();
  await page.getByRole("button", { name: "Approve and create" }).click();
  await expect(page.getByRole("row", { name: /wanted Approved/ })).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await loupe.api("GET", "/api/topics/wanted")).toMatchObject({ partitions: 2 });
});

test("a topic is configured, grown, trimmed, declared and deleted", async ({ page, open, inspect, loupe }) => {
  const largest = "9223372036854775807";
  const topic = () => loupe.api("GET", "/api/topics/orders");
  const retention = async () => (await topic()).config.find(({ name }) => name === "retention.bytes");
  const dialog = page.getByRole("dialog");
  const press = (name) => dialog.getByRole("button", { name, exact: true }).click();
  const confirm = async (verb) => {
    await page.getByLabel(/to confirm/).fill("orders");
    await press(verb);
    await expect(dialog).toHaveCount(0);
  };

  await open("topics/orders/configs");
  await choose(page, "Actions for retention.bytes", "Set value");
  await dialog.getByRole("textbox", { name: "Value" }).fill(largest);
  await press("Preview");
  await expect(dialog.getByRole("row", { name: `retention.bytes 8388608 ${largest}` })).toBeVisible();
  expect(await retention()).toMatchObject({ value: "8388608" });
  await press("Set config");
  await expect(page.getByRole("row", { name: `retention.bytes ${largest} Override` })).toBeVisible();
  expect(await retention()).toMatchObject({ value: largest });
  await inspect("configs");
  await choose(page, "Actions for retention.bytes", "Remove override");
  await confirm("Remove override");
  expect(await retention()).toMatchObject({ isDefault: true });

  await page.getByRole("link", { name: "Partitions" }).click();
  await page.getByRole("button", { name: "Add partitions" }).click();
  await page.getByLabel("New total").fill("8");
  await press("Preview");
  await press("Add partitions");
  await expect(page.getByRole("button", { name: "Actions for partition 7" })).toBeVisible();
  await choose(page, "Actions for partition 0", "Delete records");
  await page.getByLabel("Delete below offset").fill(largest);
  await press("Preview");
  await expect(page.getByLabel("Delete below offset")).toHaveAccessibleDescription(new RegExp(`${largest} is outside`));
  await page.getByLabel("Delete below offset").fill("2");
  await press("Preview");
  await expect(dialog).toContainText("Up to 2 records");
  await confirm("Delete records");
  await expect.poll(async () => (await topic()).messagesPerPartition[0].begin).toBe(2);
  await expect(
    page
      .getByRole("row", { name: /^0 In sync/ })
      .getByRole("cell")
      .nth(3),
  ).toHaveText("2");
  await inspect("partitions");

  await page.getByRole("link", { name: "Schema", exact: true }).click();
  await page.getByRole("button", { name: "Declare formats" }).click();
  await press("Declare");
  await expect(page.getByRole("button", { name: "Remove declaration" })).toBeVisible();
  expect(await loupe.api("GET", "/api/metadata/topics/orders")).toMatchObject({ declared: true, valueType: "JSON" });
  await inspect("schema");

  await choose(page, "Actions", "Delete topic");
  await expect(dialog).toContainText("nightly-export");
  await confirm("Delete topic");
  await expect(page.getByRole("link", { name: "payments" })).toBeVisible();
  await expect(page.getByRole("link", { name: "orders" })).toHaveCount(0);

  // Kafka does not mark this one as internal, but the server treats it so.
  await loupe.api("POST", "/api/topics", { topicName: "_schemas", partitions: 1, replication: 1 });
  await page.getByRole("switch", { name: "Internal topics" }).press("Space");
  await expect(page.getByRole("row", { name: /^_schemas/ })).toContainText("Internal");
  await page.getByRole("link", { name: "_schemas" }).click();
  await page.getByRole("button", { name: "Actions", exact: true }).click();
  await expect(page.getByRole("menuitem")).toHaveText(["Query in SQL studio", "Edit description", "Edit tags"]);
});
