import { expect } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts nginx on loopback with this location block. Everything else answers 404. */
export async function startNginx(dir, location) {
  const url = `http://127.0.0.1:${await freePort()}`;
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ");
  mkdirSync(dir, { recursive: true });
  writeFileSync(
    join(dir, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http { access_log off; ${temporary} server { listen ${url.slice(7)}; location / { return 404; } ${location} } }`,
  );
  const env = { PATH: [process.env.PATH, "/usr/sbin"].join(delimiter) };
  const child = spawn("nginx", ["-p", dir, "-c", "nginx.conf", "-e", "stderr"], { env, stdio: ["ignore", "ignore", "inherit"] });
  await once(child, "spawn");
  await expect(() => fetch(url)).toPass({ intervals: [50], timeout: 20_000 });
  return { url, stop: () => child.kill() && once(child, "exit") };
}
