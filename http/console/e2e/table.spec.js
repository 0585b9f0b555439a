import { expect, test } from "./support/index.js";

test("a table sorts numbers in names by size, and keeps its order through a search and a refresh", async ({ page, open, loupe }) => {
  const create = (topicName, partitions) => loupe.api("POST", "/api/topics", { topicName, partitions });
  await Promise.all([create("t-10", 2), create("t-9", 11), create("T-11", 1)]);
  await open("topics?q=t-");
  const names = page.getByRole("table", { name: "Topics" }).getByRole("link");
  await expect(names).toHaveText(["t-9", "t-10", "T-11"]);
  await page.getByRole("button", { name: "Name" }).click();
  await expect(names).toHaveText(["T-11", "t-10", "t-9"]);
  await create("t-100", 3);
  await expect(names).toHaveText(["t-100", "T-11", "t-10", "t-9"]);
  await page.getByRole("button", { name: "Partitions" }).click();
  await expect(names).toHaveText(["t-9", "t-100", "t-10", "T-11"]);
  await expect(page).toHaveURL(/sort=-Partitions/);
  await page.getByRole("button", { name: "Partitions" }).click();
  await page.getByRole("searchbox").fill("t-1");
  await expect(names).toHaveText(["T-11", "t-10", "t-100"]);
});
