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

const loupe = "http://127.0.0.1:9991";

export default defineConfig({
  base: "./", // so that it works under any base path
  plugins: [react(), gzipAssets],
  build: { outDir: "dist/app", reportCompressedSize: false, chunkSizeWarningLimit: 700 },
  server: { proxy: { "/api": loupe } },
});
