import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./Status.module.css";

export type Tone = "good" | "warn" | "bad" | "info" | "quiet";

/** A state in a word or two. The words say it; the colour only helps. */
export function Status({ tone, title, children }: { tone: Tone; title?: string; children: ReactNode }): ReactNode {
  return (
    <span className={classes.status} data-tone={tone} title={title}>
      {children}
    </span>
  );
}

const icons = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, info: Info, quiet: Info };

/** A sentence that needs attention, with an optional button. */
export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }): ReactNode {
  const Icon = icons[tone];
  return (
    <div className={classes.notice} data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon size={16} aria-hidden />
      <div>{children}</div>
      {action}
    </div>
  );
}
