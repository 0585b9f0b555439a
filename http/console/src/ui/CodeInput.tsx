import { Textarea, type TextareaProps } from "@mantine/core";
import type { ReactNode } from "react";

/** A field for a block of text, such as a config or a schema. */
export function CodeInput(props: TextareaProps): ReactNode {
  return (
    <Textarea
      rows={12}
      resize="vertical"
      spellCheck={false}
      styles={{
        input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: "0.75rem", color: "var(--mantine-color-text)" },
        error: { whiteSpace: "pre-wrap", overflowWrap: "anywhere" },
      }}
      {...props}
    />
  );
}
