import type { ReactNode } from "react";
import { who } from "./events";

// Its start tells one rule from another, and the event's detail has all of it.
const ruleId = /\b((?:rule|silence) [0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/;

/** An event's sentence, with its user standing out. A change made with another tool has a colour too. */
export function Sentence({ of: { user, sentence } }: { of: { user: string; sentence: string } }): ReactNode {
  const subject = who(user);
  if (!sentence.startsWith(`${subject} `)) return sentence;
  return (
    <span>
      <span style={{ fontWeight: 600, color: user === "external" ? "var(--warn)" : undefined }}>{subject}</span>
      {sentence.slice(subject.length).replace(ruleId, "$1")}
    </span>
  );
}
