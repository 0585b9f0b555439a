import { ActionIcon, CopyButton, Tooltip } from "@mantine/core";
import { Check, Copy } from "lucide-react";
import type { ReactNode } from "react";
import { parse } from "../api/json";
import classes from "./Code.module.css";

/** Indents JSON and leaves other text alone. Only spaces change: numbers, the order of names and repeated names stay. */
export function pretty(text: string): string {
  try {
    parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (token === "{" || token === "[" || token === ",") return token + newLine();
    if (token === "}" || token === "]") return newLine() + token;
    return token === ":" ? ": " : token.startsWith('"') ? token : token.replace(/\s/g, "");
  });
}

/** Absent over plain HTTP, where browsers have no clipboard to offer. */
function CopyIcon({ text, label }: { text: string; label: string }): ReactNode {
  if (!window.isSecureContext) return null;
  return (
    <CopyButton value={text}>
      {({ copied, copy }) => (
        <Tooltip label={copied ? "Copied" : label}>
          <ActionIcon size="sm" aria-label={label} onClick={copy}>
            {copied ? <Check size={14} /> : <Copy size={14} />}
          </ActionIcon>
        </Tooltip>
      )}
    </CopyButton>
  );
}

/** A block of text, such as a record, a schema or a trace. */
export function Code({ label, maxHeight, children }: { label: string; maxHeight?: number; children: string }): ReactNode {
  return (
    <div className={classes.code}>
      <pre className="mono" style={{ maxHeight }} tabIndex={0} role="group" aria-label={label}>
        {children}
      </pre>
      <CopyIcon text={children} label={`Copy ${label.toLowerCase()}`} />
    </div>
  );
}
