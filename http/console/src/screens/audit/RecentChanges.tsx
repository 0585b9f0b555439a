import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { Empty, Loaded } from "../../ui/states";
import { Ago } from "../../ui/Time";
import classes from "./audit.module.css";
import { Sentence } from "./Sentence";

/** The last changes and who made them. The caller needs ViewAuditLogs. */
export function RecentChanges({ limit }: { limit: number }): ReactNode {
  const query = useGet("/api/v1/journal/timeline", { query: { changes: true, limit } });
  const events = itemsOf(query.data?.events);
  return (
    <Loaded query={query}>
      {() =>
        events.length === 0 ? (
          <Empty title="No recent changes">A change appears here whether it is made in Loupe or with another tool.</Empty>
        ) : (
          <ol className={classes.feed} aria-label="Changes, newest first">
            {events.map((event) => (
              <li key={event.seq}>
                <a className={classes.entry} href={links.event(event.seq)}>
                  <Sentence of={event} />
                  <Ago at={event.time} />
                </a>
              </li>
            ))}
          </ol>
        )
      }
    </Loaded>
  );
}
