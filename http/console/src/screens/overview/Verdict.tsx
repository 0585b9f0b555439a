import { CircleAlert, CircleCheck, CircleHelp, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { feedState } from "../../api/feed";
import { useStore } from "../../api/store";
import { useSession } from "../../app/session";
import type { Facts } from "./facts";
import { findingsIn } from "./findings";
import classes from "./overview.module.css";

const verdicts = {
  bad: [CircleAlert, "Something is wrong"],
  warn: [TriangleAlert, "Something needs a look"],
  quiet: [CircleHelp, "Not everything is known"],
  good: [CircleCheck, "All is well"],
} as const;

/** Answers "is anything wrong right now?" in a line. */
export function Verdict({ facts }: { facts: Facts }): ReactNode {
  const findings = findingsIn(facts, useSession().can, useStore(feedState));
  const tone = findings[0]?.tone ?? "good";
  const [Icon, headline] = verdicts[tone];
  return (
    <div className={classes.verdict} data-tone={tone} role="status" aria-label="Verdict">
      <Icon size={20} aria-hidden />
      <strong>{headline}</strong>
      <ul>
        {findings.map(({ text, href }) => (
          <li key={text}>{href ? <a href={href}>{text}</a> : text}</li>
        ))}
        {findings.length === 0 && <li>Services are up, partitions are in sync, no group is losing ground and no alert is open.</li>}
      </ul>
    </div>
  );
}
