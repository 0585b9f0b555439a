import { expect, test } from "./support/index.js";

const subject = "shop/parcel é-value";
const versions = `/api/proxy-sr/subjects/${encodeURIComponent(subject)}/versions`;
const parcel = (...fields) => JSON.stringify({ type: "record", name: "Parcel", fields: [{ name: "to", type: "shop.Address" }, ...fields] });
const weight = { name: "weight", type: "int", default: 0 };

test("a subject is registered, grows, is compared and is deleted", async ({ page, open, inspect, loupe }) => {
  const dialog = page.getByRole("dialog");
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  await open("schemas");
  await expect(page.getByRole("row", { name: /stock-value/ })).toContainText("Protobuf");
  await inspect("schemas");

  await press("Register subject");
  await dialog.getByLabel("Subject", { exact: true }).fill(subject);
  await press("Preview");
  await expect(dialog.getByLabel("Schema")).toHaveAccessibleDescription(/schema is missing/i);
  await dialog.getByLabel("Schema").fill(parcel());
  await press("Add reference");
  await dialog.getByLabel("Name of reference 1").fill("shop.Address");
  await dialog.getByLabel("Subject of reference 1").first().fill("shop.Address");
  await dialog.getByLabel("Version of reference 1").fill("1");
  await press("Preview");
  await press("Register");
  await expect(page.getByRole("heading", { name: subject })).toBeVisible();
  await expect(page.getByRole("link", { name: "shop.Address, version 1" })).toBeVisible();

  await press("Register version");
  await dialog.getByLabel("Schema").fill(parcel(weight));
  await press("Preview");
  await expect(dialog.getByRole("insertion").filter({ hasText: "weight" })).toBeVisible();
  await inspect("schema-register");
  expect(await loupe.api("GET", versions)).toEqual([1]);
  await press("Register");
  await expect(dialog).toHaveCount(0);
  const { references } = await loupe.api("GET", `${versions}/2`);
  expect(references).toEqual([{ name: "shop.Address", subject: "shop.Address", version: 1 }]);

  await loupe.api("POST", versions, { schema: parcel({ ...weight, type: "long" }), references });
  await expect(page.getByLabel("Show")).toHaveValue("3");
  await page.getByLabel("Compare with").selectOption("2");
  await page.reload();
  await expect(page.getByRole("deletion")).toHaveText(/"type": "int"/);
  await expect(page.getByRole("insertion")).toHaveText(/"type": "long"/);
  await inspect("schema-diff");

  await press("Actions");
  await page.getByRole("menuitem", { name: "Set compatibility" }).click();
  await dialog.getByLabel("Level").selectOption("FULL_TRANSITIVE");
  await press("Save");
  await expect(dialog).toHaveCount(0); // it has the same words in an option
  await expect(page.getByText("Full transitive", { exact: true })).toBeVisible();

  await press("Delete version 3");
  await expect(dialog).toContainText("Version 2 will be the newest");
  await dialog.getByLabel(/to confirm/).fill(subject);
  await press("Delete version");
  await expect(page.getByLabel("Show")).toHaveValue("2");
  expect(await loupe.api("GET", versions)).toEqual([1, 2]);

  await press("Actions");
  await page.getByRole("menuitem", { name: "Delete subject" }).click();
  await expect(dialog).toContainText("2 versions (1, 2)");
  await dialog.getByLabel(/to confirm/).fill(subject);
  await press("Delete subject");
  await expect(page.getByRole("link", { name: "stock-value" })).toBeVisible();
  expect(await loupe.api("GET", "/api/proxy-sr/subjects")).not.toContain(subject);

  await open("schemas/shipments-value", { user: "read" });
  await page.getByRole("link", { name: "shop.Address, version 1" }).click();
  await expect(page.getByRole("group", { name: "Schema" })).toContainText('"name": "Address"');
  await expect(page.getByRole("button", { name: /Register|Delete|Actions/ })).toHaveCount(0);
});
