import { expect, password, test } from "./support/index.js";

test("the overview shows changes and trouble by itself", async ({ page, open, inspect, loupe }) => {
  await open("");
  const verdict = page.getByRole("status", { name: "Verdict" });
  await expect(verdict.getByRole("link", { name: "nightly-export is stopped" })).toBeVisible();
  await expect(page.getByRole("img", { name: /^Total throughput/ }).locator("canvas")).toBeVisible();

  await loupe.api("POST", "/api/topics", { topicName: "refunds" });
  await expect(page.getByRole("region", { name: "Recent changes" })).toContainText("refunds");
  await expect(page.getByRole("list", { name: "Key figures" })).toContainText("Topics10");
  await loupe.api("POST", "/api/v1/alert/settings/2000/conditions", { condition: "lag >= 1 on group nightly-export and topic orders" });
  await expect(verdict).toContainText("Something is wrong");
  await expect(verdict.getByRole("link", { name: "2 open alerts" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Open alerts of nightly-export" })).toBeVisible();
  await inspect("overview");
});

test("all is well only for somebody who sees everything, while Loupe answers", async ({ page, open, loupe }) => {
  // One of the demo's groups always falls behind, so the page is told of none.
  await page.route("**/api/consumers", (route) => route.fulfill({ json: [] }));
  const verdict = page.getByRole("status", { name: "Verdict" });
  await loupe.api("POST", "/api/v1/group", {
    name: "shop",
    namespaces: [{ wildcards: ["orders"], permissions: ["ShowTopic"] }],
    adminPermissions: ["ViewAuditLogs"],
  });
  await loupe.api("POST", "/api/v1/user", { username: "ann", password, groups: ["shop"] });
  await open("", { user: "ann" });
  await expect(verdict).toHaveText(/^Not everything is known.*some topics.*hidden from you$/);
  await expect(page.getByRole("heading", { level: 2 })).toHaveText(["Throughput", "Recent changes"]);

  await open("");
  await expect(verdict).toHaveText("Something is wrong1 open alert");
  await loupe.api("PUT", "/api/v1/alert/settings/2000", { enabled: false });
  await expect(verdict).toContainText("All is well");
  await loupe.stop();
  await expect(verdict).toContainText(/Not everything is known.*not live/);
});
