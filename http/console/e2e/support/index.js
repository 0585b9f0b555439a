import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { Loupe, password } from "./loupe.js";

export { expect, Loupe, password };

export const test = base.extend({
  /** A demo of the test's own, or the server in LOUPE_URL. */
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
  loupe: async ({}, use) => {
    const loupe = await (process.env.LOUPE_URL ? Loupe.at(process.env.LOUPE_URL) : Loupe.start("demo", "--poll-interval", "1s"));
    await use(loupe);
    await loupe.stop();
  },

  /** Fails any test whose page throws, breaks the content security policy or asks another host for anything. */
  page: async ({ page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => /^(http:\/\/127\.0\.0\.1:|blob:|data:)/.test(request.url()) || faults.push(request.url()));
    await use(page);
    expect(faults).toEqual([]);
  },

  /** Logs in and shows a view, such as "topics/orders". */
  open: async ({ page, loupe }, use) => {
    await use(async (view, { user = "admin", server = loupe } = {}) => {
      await page.goto("about:blank");
      await expect(await page.request.post(`${server.url}/api/login?cookie=true`, { data: { user, password } })).toBeOK();
      await page.goto(`${server.url}/#/${server.environment}/${view}`);
      await expect(page.getByRole("status", { name: "Connection" })).toHaveText(/^(Live|Not live)$/);
    });
  },

  /** Checks what is shown with axe, in both themes. With LOUPE_SHOTS, it also saves their pictures in that directory. */
  inspect: async ({ page }, use) => {
    await use(async (name) => {
      await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
      for (const colorScheme of ["dark", "light"]) {
        await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
        await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", colorScheme);
        await page.waitForFunction(() => globalThis.document.getAnimations().every(({ playState }) => playState !== "running"));
        if (process.env.LOUPE_SHOTS) await page.screenshot({ path: `${process.env.LOUPE_SHOTS}/${name}-${colorScheme}.png` });
        const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
        const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
        const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
        const found = serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
        expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
      }
    });
  },
});

/** Fills in the login page. */
export async function logIn(page, user, given = password) {
  await page.getByRole("textbox", { name: "User", exact: true }).fill(user);
  await page.getByRole("textbox", { name: "Password" }).fill(given);
  await page.keyboard.press("Enter");
}
