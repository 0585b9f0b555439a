// Writes generated/api.ts from the server's OpenAPI document.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const document = execFileSync("go", ["run", "loupe/bootstrap/describe"], {
  encoding: "utf8",
  maxBuffer: 1 << 26,
  stdio: ["ignore", "pipe", "inherit"],
});

// An integer without a maximum has 64 bits, and arrives as a bigint once a double cannot hold it.
const wide = "64-bit integer";
const marked = JSON.parse(document, (_, schema) => {
  const types = [schema?.type].flat();
  if (!types.includes("integer") || schema.maximum !== undefined) return schema;
  return { anyOf: types.map((type) => (type === "integer" ? { const: wide } : { type })) };
});
const types = astToString(await openapiTS(marked, { emptyObjectsUnknown: true })).replaceAll(`"${wide}"`, "(number | bigint)");

mkdirSync("generated", { recursive: true });
writeFileSync("generated/api.ts", types);
