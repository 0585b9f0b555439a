import { execFileSync } from "node:child_process";
import { resolve } from "node:path";

/** Builds the console and a binary that embeds it, unless the caller has brought a server or a binary. */
export default function build() {
  if (process.env.LOUPE_URL || process.env.LOUPE_BINARY) return;
  process.env.LOUPE_BINARY = resolve("generated/loupe");
  execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
  execFileSync("go", ["build", "-o", process.env.LOUPE_BINARY, "loupe/bootstrap/loupe"], { stdio: "inherit" });
}
