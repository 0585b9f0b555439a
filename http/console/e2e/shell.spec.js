import { expect, password, test } from "./support/index.js";

test("a link leads through the login to its view", async ({ page, loupe, inspect }) => {
  await page.goto(`${loupe.url}/#/demo/topics`);
  await page.getByLabel("User").fill("read");
  await page.getByRole("textbox", { name: "Password" }).fill("wrong");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await expect(page.getByLabel("User")).toHaveValue("read");
  await inspect("login");

  await page.getByRole("textbox", { name: "Password" }).fill(password);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/topics/i);
  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: "Strict" }]);
  await inspect("shell");
});
