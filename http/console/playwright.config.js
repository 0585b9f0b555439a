import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((dir) => join(dir, name))
    .find(existsSync);

export default defineConfig({
  testDir: "e2e",
  // Those in e2e/real need Apache Kafka, and the Go scenarios run them.
  testMatch: process.env.LOUPE_URL ? "real/*.spec.js" : /e2e\/[^/]*\.spec\.js$/,
  // A run empties its directory, and the two kinds may run at once.
  outputDir: process.env.LOUPE_URL ? "test-results/real" : "test-results/demo",
  globalSetup: "./e2e/support/build.js",
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1360, height: 820 },
    timezoneId: "Europe/Oslo",
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: { args: ["--disable-gpu", "--disable-software-rasterizer"], executablePath: process.env.CHROMIUM ?? onPath("chromium") },
  },
});
