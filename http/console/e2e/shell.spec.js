import { writeFileSync } from "node:fs";
import { expect, logIn, Loupe, password, test } from "./support/index.js";

const heading = (page) => page.getByRole("heading", { level: 1 });
const connection = (page) => page.getByRole("status", { name: "Connection" });

test("a link leads through the login to its view, and so does a login that has ended", async ({ page, loupe, inspect }) => {
  await page.goto(`${loupe.url}/#/demo/topics?q=pay`);
  await logIn(page, "read", "wrong");
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await inspect("login");
  await logIn(page, "read");
  await expect(page.getByRole("link", { name: "payments" })).toBeVisible();
  const [cookie] = await page.context().cookies();
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: "Strict" });

  await page.getByRole("button", { name: "Request topic" }).click();
  await page.getByRole("dialog").getByLabel("Name").first().fill("half-typed");
  await loupe.api("GET", `/api/logout?token=${cookie.value}`);
  await expect(page.getByText("Your login has ended")).toBeVisible();
  await expect(page.getByRole("link", { name: "payments" })).toBeHidden();
  await logIn(page, "read");
  await expect(page.getByRole("dialog").getByLabel("Name").first()).toHaveValue("half-typed");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("searchbox")).toHaveValue("pay");
  await expect(connection(page)).toHaveText("Live");
});

test("another site can change nothing with the cookie", async ({ page, loupe, open }) => {
  await open("topics");
  const remove = (site) => page.request.delete(`${loupe.url}/api/topics/orders`, { headers: { "Sec-Fetch-Site": site } });
  expect((await remove("same-site")).status()).toBe(403);
  expect((await remove("same-origin")).status()).toBe(200);
});

test("the keyboard jumps to anything", async ({ page, open, inspect }) => {
  await open("topics");
  for (const [typed, title] of [
    ["fraud", "fraud-scoring"],
    ["ACCESS log", "web.access-log"],
    ["shipments-val", "shipments-value"],
  ]) {
    // The names arrive only after the typing, as on a slow network.
    let release;
    const typing = new Promise((resolve) => (release = resolve));
    await page.route("**/api/consumers", (route) => typing.then(() => route.continue()), { times: 1 });
    await page.keyboard.press("Control+k");
    await expect(page.getByRole("textbox", { name: "Jump to", exact: true })).toBeFocused();
    await page.keyboard.type(typed);
    release();
    await expect(page.getByRole("dialog").getByText(title)).toBeVisible();
    if (typed === "fraud") await inspect("jump");
    await page.keyboard.press("Enter");
    await expect(heading(page)).toHaveText(title);
  }
});

test("a lost connection is shown, and the page catches up afterwards", async ({ page, open, inspect }, info) => {
  const demo = ["demo", "--data-dir", info.outputPath("data")];
  let server = await Loupe.start(...demo);
  try {
    await open("topics", { server });
    await expect(page.getByRole("link", { name: "orders" })).toBeVisible();
    await server.stop();
    await expect(connection(page)).toHaveText("Disconnected");
    await expect(page.getByRole("link", { name: "orders" })).toBeVisible();
    await inspect("disconnected");

    await page.route("**/api/v1/events?*", (route) => route.abort());
    server = await Loupe.start(...demo, "--listen", new URL(server.url).host);
    await server.api("POST", "/api/topics", { topicName: "meanwhile" });
    await page.unrouteAll();
    await expect(page.getByRole("link", { name: "meanwhile" })).toBeVisible();
    await expect(connection(page)).toHaveText("Live");
  } finally {
    await server.stop();
  }
});

test("environments are switched, and say when they are read-only or out of reach", async ({ page, loupe, open, inspect }, info) => {
  const [{ host, port }] = (await loupe.api("GET", "/api/v1/cluster")).brokers;
  const brokers = [`${host}:${port}`];
  const environments = [
    { name: "staging", brokers },
    { name: "production", brokers, readOnly: true },
  ];
  writeFileSync(info.outputPath("loupe.yaml"), JSON.stringify({ dataDir: info.outputPath("data"), environments }));
  const server = await Loupe.start("serve", "--config", info.outputPath("loupe.yaml"), "--poll-interval", "1s");
  try {
    await open("topics", { server });
    await expect(page.getByRole("button", { name: "Create topic" })).toBeVisible();
    // A dialog that stayed would make its change in the other environment.
    await page.getByRole("button", { name: "Create topic" }).click();
    await page.keyboard.press("Control+k");
    await page.getByRole("textbox", { name: "Jump to", exact: true }).fill("production");
    await page.keyboard.press("Enter");
    await expect(page.getByText("Read-only", { exact: true })).toBeVisible();
    await expect(page.getByRole("dialog")).toHaveCount(0);
    await page.goBack();

    await page.getByRole("combobox", { name: "Environment" }).selectOption("production");
    await expect(page).toHaveURL(/#\/production\/topics$/);
    await expect(page.getByText("Read-only", { exact: true })).toBeVisible();
    await expect(page.getByRole("link", { name: "orders" })).toBeVisible();
    await expect(page.getByRole("button", { name: "Create topic" })).toBeHidden();

    await loupe.stop();
    await expect(page.getByText("Kafka cannot be reached")).toBeVisible();
    await expect(page.getByText(/figures are stale/)).toBeVisible();
    await expect(page.getByRole("link", { name: "orders" })).toBeVisible();
    await inspect("stale");
  } finally {
    await server.stop();
  }
});

test("a user who may not follow the journal is told so, and is refused nothing", async ({ page, loupe, open }) => {
  const namespaces = [{ wildcards: ["ord*"], permissions: ["ShowTopic"] }];
  await loupe.api("POST", "/api/v1/group", { name: "narrow", namespaces });
  await loupe.api("POST", "/api/v1/user", { username: "ann", password, groups: ["narrow"] });
  await open("", { user: "ann" });
  await expect(connection(page)).toHaveText("Not live");
  const screens = page.getByRole("navigation", { name: "Screens" }).getByRole("link");
  await expect(screens).toHaveText(["Overview", "Topics", "Services"]);
  for (const name of ["Services", "Topics"]) {
    await screens.getByText(name).click();
    await expect(heading(page)).toHaveText(name);
  }
  await page.getByRole("link", { name: "orders" }).click();
  await expect(heading(page)).toHaveText("orders");
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  expect((await loupe.api("GET", "/api/v1/journal?type=user.refused")).events).toEqual([]);
});

test("the first load is under 300 KB", async ({ page, open }) => {
  await open("");
  await expect(page.locator("canvas").first()).toBeVisible();
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  const transfers = await page.evaluate(() => performance.getEntries().map((entry) => [entry.name, entry.transferSize ?? 0]));
  // Each sweep refreshes the page, so counting an address twice would measure how slow the machine is.
  const largest = new Map();
  for (const [url, size] of transfers) {
    const address = url.replace(/&from=[^&]*/, "");
    largest.set(address, Math.max(size, largest.get(address) ?? 0));
  }
  const bytes = [...largest.values()].reduce((sum, size) => sum + size);
  console.log(`The overview's first load took ${bytes} bytes.`);
  expect(bytes).toBeGreaterThan(100_000);
  expect(bytes).toBeLessThan(300_000);
});
