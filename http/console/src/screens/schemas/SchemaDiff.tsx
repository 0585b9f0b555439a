import type { ReactNode } from "react";
import { itemsOf } from "../../api/types";
import { Changes } from "../../ui/Changes";
import { pretty } from "../../ui/Code";
import { TextDiff } from "../../ui/TextDiff";
import { formatName, type Version } from "./registry";

type Schema = Pick<Version, "format" | "schema" | "references">;

function factsOf({ format, references }: Schema): Record<string, string> {
  const referred = itemsOf(references).map(
    ({ name, subject, version }) => [`reference ${name}`, `${subject}, version ${version}`] as const,
  );
  return { format: formatName(format), ...Object.fromEntries(referred) };
}

/** How two schemas differ: in their text, and in any format or reference. */
export function SchemaDiff({ before, after, maxHeight }: { before: Schema; after: Schema; maxHeight?: number }): ReactNode {
  const [was, is] = [factsOf(before), factsOf(after)];
  return (
    <>
      {Object.keys({ ...was, ...is }).some((key) => was[key] !== is[key]) && <Changes before={was} after={is} />}
      <TextDiff before={pretty(before.schema)} after={pretty(after.schema)} maxHeight={maxHeight} />
    </>
  );
}
