import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test as base } from "./support/index.js";

const test = base.extend({
  /** A webhook's far end, which keeps what it gets and answers with `status`. */
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
  receiver: async ({}, use) => {
    const receiver = { requests: [], status: 200 };
    const server = createServer(async (request, response) => {
      receiver.requests.push({ url: request.url, authorization: request.headers.authorization, body: await text(request) });
      response.writeHead(receiver.status).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(Object.assign(receiver, { port: String(server.address().port) }));
    server.closeAllConnections();
    server.close();
  },
});

const button = (within, name) => within.getByRole("button", { name, exact: true });
const field = (page, name) =>
  page
    .getByRole("dialog")
    .getByLabel(new RegExp(`^${name}( \\*)?$`))
    .and(page.locator("input, textarea, select"));
const row = (page, hasText) => page.getByRole("row").filter({ hasText });
const tab = (page, name) => page.getByRole("navigation", { name: "Parts of Alerts" }).getByRole("link", { name }).click();

async function submit(page) {
  await page.getByRole("dialog").locator("button[type=submit]").click();
}

async function save(page) {
  await submit(page);
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

async function refused(page, name, reason) {
  await submit(page);
  await expect(field(page, name)).toHaveAccessibleDescription(reason);
}

async function choose(page, of, action) {
  await button(page, `Actions for ${of}`).click();
  await page.getByRole("menuitem", { name: action }).click();
}

test("a lag rule is added, fires, and is silenced, edited and deleted", async ({ page, open, inspect, loupe }) => {
  const instance = "fraud-scoring on payments";
  const conditions = async () => Object.values((await loupe.api("GET", "/api/v1/alert/settings/2000")).conditionDetails);
  // The demo's own rule would raise the same alert.
  for (const { id } of await conditions()) await loupe.api("DELETE", `/api/v1/alert/settings/2000/conditions/${id}`);
  await open("alerts/rules");
  await button(page, "Add lag rule").click();
  await field(page, "Group").fill("fraud-scoring");
  await field(page, "Topic").fill("pay ments");
  await field(page, "Threshold").fill("1");
  await field(page, "Hold").fill("soon");
  await refused(page, "Hold", /must be a duration/);
  await field(page, "Hold").fill("");
  await refused(page, "Topic", /No topic can be named/);
  await inspect("lag-rule");
  await field(page, "Topic").fill("payments");
  await save(page);
  await expect(row(page, instance)).toContainText("Firing");
  await inspect("rules");

  await tab(page, "Open");
  await expect(row(page, instance).getByRole("link", { name: "fraud-scoring" })).toHaveAttribute("href", /consumers\/fraud-scoring$/);
  await inspect("open");
  await button(page, `Silence ${instance}`).click();
  await field(page, "Reason").fill("Catching up");
  await save(page);
  await expect(row(page, instance)).toContainText("Silenced");
  expect(await loupe.api("GET", "/api/v1/alert/silences")).toMatchObject([{ alertId: 2000, instance, reason: "Catching up" }]);
  await tab(page, "Silences");
  await expect(row(page, instance)).toContainText("Consumer Lag exceeded");
  await inspect("silences");
  await button(page, `Lift the silence of ${instance}`).click();
  await expect(page.getByText("No silences")).toBeVisible();

  await tab(page, "Rules");
  await choose(page, instance, "Edit");
  await field(page, "Threshold").fill("9007199254740993");
  await save(page);
  await expect(row(page, instance)).toContainText(/9,007,199,254,740,993 records behind.*Not firing/);
  expect(await conditions()).toHaveLength(1);
  await choose(page, instance, "Delete");
  await page.getByLabel(/to confirm/).fill(instance);
  await save(page);
  expect(await conditions()).toEqual([]);
  await tab(page, "Events");
  await expect(row(page, /fraud-scoring.*on partition/)).toContainText([/Resolved\s*Consumers/, /High\s*Consumers/]);
  await inspect("events");
});

test("a webhook is set up and tested, and keeps its secret through an edit", async ({ page, open, inspect, loupe, receiver }) => {
  await open("alerts/connections");
  await button(page, "Add connection").click();
  await field(page, "Name").fill("hook");
  await field(page, "Service").selectOption("Webhook");
  await refused(page, "Host", /needs the property host/);
  await field(page, "Host").fill("127.0.0.1");
  await field(page, "Use HTTPS").selectOption("No");
  await field(page, "Port").fill(receiver.port);
  await field(page, "Credentials").fill("s3cret");
  await button(page, "Test").click();
  await expect(page.getByText("The settings are valid.")).toBeVisible();
  await save(page);

  await choose(page, "hook", "Edit");
  await expect(field(page, "Credentials")).toHaveValue("");
  await field(page, "Use HTTPS").selectOption("Yes");
  await refused(page, "Credentials", /must be given again/);
  await inspect("connection");
  await field(page, "Use HTTPS").selectOption("No");
  await field(page, "Tags").fill("ops, test");
  await save(page);
  await expect(row(page, "hook")).toContainText("ops, test");
  await inspect("connections");

  await tab(page, "Channels");
  await button(page, "Add alert channel").click();
  await field(page, "Name").fill("on-call");
  await field(page, "Path").fill("/alerts");
  await field(page, "Headers").fill("Authorization: Bearer {{CREDS[0]}}");
  await field(page, "Body").fill("{{LEVLE}}");
  await refused(page, "Body", /is not a variable/);
  await inspect("channel");
  await field(page, "Body").fill("{{LEVEL}}");
  await save(page);
  await choose(page, "on-call", "Edit");
  await field(page, "Name").fill("pager");
  await save(page);
  await button(page, "Send test through pager").click();
  await expect(page.getByText("The test alert was delivered through pager.")).toBeVisible();
  expect(receiver.requests).toEqual([{ url: "/alerts", authorization: "Bearer s3cret", body: "INFO" }]);

  receiver.status = 503;
  await button(page, "Send test through pager").click();
  await expect(page.getByText(/The test failed.*503/)).toBeVisible();
  await loupe.api("PUT", "/api/v1/alert/settings/4000", { channels: ["pager"] });
  await loupe.api("POST", "/api/topics", { topicName: "fresh" });
  await expect(row(page, "pager")).toContainText("Failing");
  await inspect("channels");
  receiver.status = 200;
  await choose(page, "pager", "Delete");
  await expect(page.getByRole("dialog")).toContainText("First take it out of the rules that name it");
});

test("built-in and data rules are changed, and a reader sees them all with no actions", async ({ page, open, loupe }) => {
  await open("alerts/rules");
  await button(page, "Edit Kafka Broker is down").click();
  await field(page, "Threshold").fill("0");
  await refused(page, "Threshold", /must be at least 1/);
  await field(page, "Threshold").fill("5");
  await field(page, "Hold").fill("2m");
  await save(page);
  await page.getByRole("switch", { name: "Kafka Broker is down" }).press("Space");
  await expect(row(page, "Kafka Broker is down")).toContainText("Off");
  expect(await loupe.api("GET", "/api/v1/alert/settings/1000")).toMatchObject({ enabled: false, threshold: 5, hold: "2m0s" });
  await button(page, "Add data rule").click();
  await field(page, "Topic").fill("orders");
  await save(page);
  await expect(row(page, "orders")).toContainText("Fewer than 1 record in 1h");
  const builtIn = page.getByRole("table", { name: "Built-in rules" });
  const listed = await builtIn.getAttribute("aria-rowcount");

  const denied = [];
  page.on("response", (response) => response.status() === 403 && denied.push(response.url()));
  await open("alerts/rules", { user: "read" });
  await expect(builtIn).toHaveAttribute("aria-rowcount", listed);
  await loupe.api("POST", "/api/v1/alert/settings/2000/conditions", { condition: "lag >= 1 on group fraud-scoring and topic *" });
  await expect(row(page, "fraud-scoring on *")).toContainText("Firing");
  await expect(page.getByRole("switch")).toHaveCount(0);
  const shows = {
    Rules: "Built-in rules",
    Open: /\d open alert/,
    Silences: "No silences",
    Channels: "No alert channels",
    Connections: "read-only",
  };
  for (const [name, words] of Object.entries(shows)) {
    await tab(page, name);
    await expect(page.getByText(words).first()).toBeVisible();
    await expect(page.getByRole("button", { name: /^(Add|Edit|Silence) / })).toHaveCount(0);
  }
  expect(denied).toEqual([]);
});
