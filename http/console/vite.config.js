import react from "@vitejs/plugin-react";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { defineConfig } from "vite";

// The server sends these as they are, so that it compresses nothing while it runs.
const gzipAssets = {
  name: "gzip-assets",
  writeBundle({ dir }) {
    const assets = join(dir, "assets");
    for (const name of readdirSync(assets)) {
      writeFileSync(join(assets, `${name}.gz`), gzipSync(readFileSync(join(assets, name)), { level: 9 }));
    }
  },
};

const mantineStyles = "node_modules/@mantine/core/styles";
const mantineClass = /\bm_[\da-f]+\b/g;

// A Mantine part without its styles would only look wrong, so the build refuses it.
const checkStyles = {
  name: "check-styles",
  generateBundle(_, bundle) {
    const code = Object.values(bundle).map((file) => file.code ?? "");
    const used = new Set(code.join().match(mantineClass));
    const imported = readFileSync("src/app/mantine.css", "utf8");
    const missing = readdirSync(mantineStyles)
      .filter((name) => /^\w+\.css$/.test(name) && !imported.includes(`/${name}`))
      .filter((name) =>
        readFileSync(join(mantineStyles, name), "utf8")
          .match(mantineClass)
          ?.some((one) => used.has(one)),
      );
    if (missing.length > 0) this.error(`src/app/mantine.css must import ${missing.join(", ")}`);
  },
};

const loupe = "http://127.0.0.1:9991";

export default defineConfig({
  base: "./", // so that it works under any base path
  plugins: [react(), checkStyles, gzipAssets],
  build: { outDir: "dist/app", reportCompressedSize: false, chunkSizeWarningLimit: 700 },
  server: { proxy: { "/api": loupe } },
});
