import config from "../../playwright.config.js";

export default { ...config, testDir: ".", testMatch: "*.spec.js", globalSetup: "../support/build.js", outputDir: "../../test-results" };
