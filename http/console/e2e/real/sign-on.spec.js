import { expect, test } from "../support/index.js";

test("single sign-on leads back to the view that was wanted", async ({ page, loupe }) => {
  const view = `${loupe.url}/#/default/topics?q=team-b`;
  await page.goto(view);
  await page.getByRole("link", { name: "Example ID" }).click();
  await expect(page.getByRole("link", { name: "team-b.orders" })).toBeVisible();
  await expect(page).toHaveURL(view);
  await page.getByRole("button", { name: "Account: ann" }).click();
  await page.getByRole("menuitem", { name: "Log out" }).click();
  await expect(page.getByRole("heading", { name: "Log in to Loupe" })).toBeVisible();
});
