import { expect, logIn, Loupe, test } from "./support/index.js";
import { startNginx } from "./support/nginx.js";

for (const [kind, location] of [
  ["keeps", (url) => `location /ops/kafka { proxy_pass ${url}; proxy_set_header Host $http_host; }`],
  ["removes", (url) => `location /ops/kafka/ { proxy_pass ${url}/; proxy_set_header Host $http_host; }`],
]) {
  test(`the console works under a base path that nginx ${kind}`, async ({ page }, info) => {
    const loupe = await Loupe.start("demo", "--base-path", "ops/kafka/");
    const nginx = await startNginx(info.outputPath("nginx"), location(loupe.url));
    try {
      const strays = [];
      page.on("request", (request) => request.url().startsWith(`${nginx.url}/ops/kafka`) || strays.push(request.url()));
      await page.goto(`${nginx.url}/ops/kafka#/demo/topics`);
      await logIn(page, "admin");
      await expect(page.getByRole("status", { name: "Connection" })).toHaveText("Live");
      await expect(page).toHaveURL(`${nginx.url}/ops/kafka/#/demo/topics`);
      expect(await page.context().cookies()).toMatchObject([{ path: "/ops/kafka/" }]);

      await loupe.api("POST", "/api/topics", { topicName: "fresh" });
      await loupe.sql("INSERT INTO fresh(note) VALUES ('through the proxy')");
      await page.getByRole("link", { name: "fresh", exact: true }).click();
      await expect(page.getByText("through the proxy")).toBeVisible();

      await page.getByRole("button", { name: "Account: admin" }).click();
      await page.getByRole("menuitem", { name: "Log out" }).click();
      await expect(page.getByRole("heading", { name: "Log in to Loupe" })).toBeVisible();
      expect(await page.context().cookies()).toEqual([]);
      expect(strays).toEqual([]);
    } finally {
      await nginx.stop();
      await loupe.stop();
    }
  });
}
