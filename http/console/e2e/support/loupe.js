import { spawn } from "node:child_process";
import { once } from "node:events";

export const password = process.env.LOUPE_ADMIN_PASSWORD ?? "correct horse";

/** A running server, and its API as admin. */
export class Loupe {
  /** Starts `loupe ...args` on a free loopback port, unless args name one. */
  static async start(...args) {
    const child = spawn(process.env.LOUPE_BINARY, args, {
      env: { ...process.env, LOUPE_ADMIN_PASSWORD: password, LOUPE_LISTEN: "127.0.0.1:0" },
    });
    let output = "";
    child.stderr.on("data", (chunk) => (output += chunk));
    const url = await new Promise((resolve, reject) => {
      let printed = "";
      child.stdout.on("data", (chunk) => {
        const found = /(http:\/\/127\.0\.0\.1:\d+)\D/.exec((printed += chunk));
        if (found) resolve(found[1]);
      });
      child.on("exit", () => reject(new Error(`loupe ended: ${printed}${output}`)));
    });
    return Object.assign(await Loupe.at(url), { child });
  }

  static async at(url) {
    const loupe = Object.assign(new Loupe(), { url });
    loupe.token = await loupe.api("POST", "/api/login", { user: "admin", password });
    loupe.environment = (await loupe.api("GET", "/api/v1/environments"))[0].name;
    return loupe;
  }

  /** Calls a route and returns its answer, or throws its refusal. A string body goes as it is. */
  async api(method, path, body) {
    const response = await fetch(this.url + path, {
      method,
      headers: { "X-Kafka-Lenses-Token": this.token ?? "" },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : text;
  }

  /** Runs a statement and returns its frames as text. */
  async sql(sql) {
    const frames = await this.api("POST", "/api/v1/sql/data", { sql });
    if (/^data:3/m.test(frames)) throw new Error(`${sql}: ${frames}`);
    return frames;
  }

  async stop() {
    if (this.child?.exitCode === null && this.child.signalCode === null && this.child.kill()) await once(this.child, "exit");
  }
}
