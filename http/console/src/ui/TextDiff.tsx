import { Text } from "@mantine/core";
import { diffArrays } from "diff";
import { type ReactNode, useMemo } from "react";
import classes from "./TextDiff.module.css";

interface Line {
  kind: "added" | "removed" | "same";
  text: string;
  was?: number;
  is?: number;
}

const linesOf = (text: string) => (text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/));

function compare(before: string, after: string): Line[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  // Long texts with little in common take minutes to compare, so they show as replaced.
  const runs = diffArrays(old, now, { maxEditLength: 2000 }) ?? [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ];
  let [was, is] = [0, 0];
  return runs.flatMap(({ value, added, removed }) =>
    value.map((text): Line => ({
      kind: added ? "added" : removed ? "removed" : "same",
      text,
      was: added ? undefined : ++was,
      is: removed ? undefined : ++is,
    })),
  );
}

const looks = { added: ["good", "ins", "+"], removed: ["bad", "del", "−"], same: [undefined, "span", ""] } as const;

function showFirstChange(frame: HTMLElement | null): void {
  const first = frame?.querySelector<HTMLElement>("[data-tone]");
  if (frame && first) frame.scrollTop = first.offsetTop - 3 * first.offsetHeight;
}

interface Props {
  before: string;
  after: string;
  label?: string;
  maxHeight?: number;
}

/** Two texts in one column, with the lines that differ marked. */
export function TextDiff({ before, after, label = "Differences", maxHeight }: Props): ReactNode {
  const lines = useMemo(() => compare(before, after), [before, after]);
  if (lines.every(({ kind }) => kind === "same")) return <Text c="dimmed">No line differs.</Text>;
  return (
    <div ref={showFirstChange} className={`mono ${classes.diff}`} style={{ maxHeight }} tabIndex={0} role="group" aria-label={label}>
      {lines.map(({ kind, text, was, is }, index) => {
        const [tone, Tag, sign] = looks[kind];
        return (
          <div key={index} data-tone={tone}>
            <span aria-hidden>{was}</span>
            <span aria-hidden>{is}</span>
            <span>{sign}</span>
            <Tag>{text}</Tag>
          </div>
        );
      })}
    </div>
  );
}
