import { once } from "node:events";
import { createServer } from "node:http";
import { expect, Loupe, test } from "./support/index.js";

test("brokers show their load, and a config is set and removed", async ({ page, open, inspect, loupe }) => {
  const dialog = page.getByRole("dialog");
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  await open("services/brokers");
  await expect(page.getByRole("row", { name: /Live/ })).toHaveCount(3);
  await inspect("brokers");
  await press("Actions for broker 1");
  await page.getByRole("menuitem", { name: "Show configs" }).click();

  await press("Set config");
  await dialog.getByLabel("Key").fill("log.retention.mss");
  await dialog.getByLabel("Value").fill("9007199254740993");
  await press("Preview");
  await expect(dialog.getByLabel("Key")).toHaveAccessibleDescription(/did you mean "log.retention.ms"/);
  await dialog.getByLabel("Key").fill("log.retention.ms");
  await press("Preview");
  await expect(dialog.getByRole("table", { name: "Changes" })).toContainText("9007199254740993");
  await press("Set");
  await expect(dialog).toHaveCount(0);
  const overrides = () => loupe.api("GET", "/api/configs/brokers/1?overrides=true");
  expect(await overrides()).toMatchObject({ "log.retention.ms": "9007199254740993" });
  await inspect("broker-configs");

  await page.getByLabel("Only overrides").check();
  await loupe.api("PUT", "/api/configs/brokers/1", { "message.max.bytes": "2000000" });
  await press("Actions for message.max.bytes");
  await page.getByRole("menuitem", { name: "Remove override" }).click();
  await dialog.getByLabel(/to confirm/).fill("message.max.bytes");
  await press("Remove override");
  await expect(dialog).toHaveCount(0);
  expect(Object.keys(await overrides())).not.toContain("message.max.bytes");

  await open("services", { user: "read" });
  await expect(page.getByRole("listitem").filter({ hasText: "Brokers" })).toContainText("3 of 3 up");
  await expect(page.getByRole("navigation", { name: "Parts of Services" }).getByRole("link")).toHaveText(["Health", "Partitions"]);
  await page.getByRole("link", { name: "Partitions" }).click();
  await expect(page.getByText("Partitions checked")).toBeVisible();
});

// The demo's brokers cannot fail, so the browser is told of trouble. The changes go to the real server.
test("only leaders that can move are elected, and a live broker is not decommissioned", async ({ page, open, inspect }) => {
  await page.route("**/partitions/health", (route) => {
    const orders = (partition, leader, inSync) => ({ topic: "orders", partition, leader, replicas: [0, 1, 2], inSync });
    const json = { offline: [orders(0, null, [])], underReplicated: [orders(1, 1, [1, 2])], notPreferred: [orders(2, 1, [0, 1, 2])] };
    return route.fulfill({ json: { ...json, partitions: 20, unknown: {} } });
  });
  await page.route("**/kafka/brokers", (route) =>
    route.fulfill({ json: [{ id: 2, live: false, leaders: 0, replicas: 4, usedBytes: null }] }),
  );
  await open("services/partitions");
  await expect(page.getByRole("row", { name: /orders/ })).toHaveText([/Offline/, /Under-replicated/, /Leader not preferred/]);
  await inspect("partitions");
  await page.getByRole("button", { name: "Elect preferred leaders" }).click();
  const election = page.waitForResponse("**/partitions/elect");
  await page.getByRole("button", { name: "Move 1 leader" }).click();
  expect(await (await election).json()).toMatchObject([{ topic: "orders", partition: 2 }]);

  await page.getByRole("link", { name: "Brokers", exact: true }).click();
  await page.getByRole("button", { name: "Actions for broker 2" }).click();
  await page.getByRole("menuitem", { name: "Decommission" }).click();
  await page.getByLabel(/to confirm/).fill("broker 2");
  await expect(page.getByRole("dialog")).toContainText("Broker 2 is live");
  await expect(page.getByRole("button", { name: "Decommission" })).toBeDisabled();
});

test("a replaced cluster is accepted, and a Connect cluster that is down says so", async ({ page, open, inspect, loupe }, info) => {
  await open("connectors");
  await expect(page.getByText("No Connect cluster")).toBeVisible();

  const worker = createServer((request) => request.socket.destroy()).listen(0, "127.0.0.1");
  await once(worker, "listening");
  const started = [];
  const start = async (...args) => started[started.push(await Loupe.start(...args)) - 1];
  const cluster = (server) => server.api("GET", "/api/v1/cluster");
  const serve = async (demo) => {
    const brokers = (await demo.api("GET", "/api/config"))["lenses.kafka.brokers"].replaceAll("PLAINTEXT://", "");
    const connect = `dev=127.0.0.1:${worker.address().port}`;
    return start("serve", "--brokers", brokers, "--connect", connect, "--data-dir", info.outputPath("data"), "--poll-interval", "1s");
  };
  try {
    const first = await serve(await start("demo"));
    await expect.poll(() => cluster(first)).toMatchObject({ condition: "connected" });
    await first.stop();
    const server = await serve(loupe);
    await open("services", { server });
    await expect(page.getByRole("row", { name: /Connect dev/ })).toContainText("Down");
    await inspect("services");
    await page.getByRole("button", { name: "Accept the new cluster" }).click();
    await page.getByLabel(/to confirm/).fill(server.environment);
    await page.getByRole("button", { name: "Accept cluster" }).click();
    await expect(page.getByRole("listitem").filter({ hasText: "Brokers" })).toContainText("3 of 3 up");
    expect(await cluster(server)).toMatchObject({ condition: "connected", clusterId: (await cluster(loupe)).clusterId });

    await page.getByRole("link", { name: "Connectors" }).click();
    await expect(page.getByRole("alert")).toContainText("The connectors of dev cannot be listed");
    await inspect("connectors-down");
  } finally {
    await Promise.all(started.map((server) => server.stop()));
    worker.close();
  }
});
