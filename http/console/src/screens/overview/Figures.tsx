import type { ReactNode } from "react";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { href } from "../../app/location";
import { count, plural, unknown } from "../../ui/format";
import { waitText, worstFirst } from "../consumers/groups";
import type { Facts, Topic } from "./facts";
import classes from "./overview.module.css";

function Figure({ label, to, note, children }: { label: string; to?: string; note?: string | false; children: string }): ReactNode {
  return (
    <li>
      {to ? <a href={to}>{label}</a> : <span>{label}</span>}
      <strong>{children}</strong>
      <span title={note || undefined}>{note || "\u00a0"}</span>
    </li>
  );
}

/** A rate without the decimals that only flicker. */
export const rateText = (rate: number): string => count(rate < 100 ? Math.round(rate * 10) / 10 : Math.round(rate));

function Rate({ topics }: { topics: readonly Topic[] }): ReactNode {
  const rates = topics.flatMap(({ rate }) => rate ?? []);
  const missing = topics.length - rates.length;
  const active = rates.filter((rate) => rate > 0).length;
  return (
    <Figure
      label="Records a second"
      note={topics.length > 0 && (missing > 0 ? `${plural(missing, "topic")} not measured` : `into ${plural(active, "topic")}`)}
    >
      {rates.length === 0 ? unknown : `${missing > 0 ? "≥ " : ""}${rateText(rates.reduce((sum, rate) => sum + rate))}`}
    </Figure>
  );
}

export function Figures({ facts: { cluster, topics, partitions, groups } }: { facts: Facts }): ReactNode {
  const health = partitions?.data;
  const unhealthy = new Set([...itemsOf(health?.offline), ...itemsOf(health?.underReplicated)].map((p) => `${p.topic} ${p.partition}`))
    .size;
  const checked = health && Object.keys(health.unknown ?? {}).length === 0 && !cluster.data?.stale && !partitions.error;
  const allGroups = itemsOf(groups?.data);
  const worst = allGroups.toSorted(worstFirst)[0];
  const allTopics = itemsOf(topics?.data);
  const internal = allTopics.filter((topic) => topic.isInternal).length;
  const records = allTopics.reduce((sum, { totalMessages }) => sum + BigInt(totalMessages ?? 0), 0n);
  const counted = allTopics.length > 0 && allTopics.every(({ totalMessages }) => totalMessages !== null);
  return (
    <ul className={classes.figures} aria-label="Key figures">
      {topics && (
        <>
          <Figure
            label="Topics"
            to={href(["topics"])}
            note={internal > 0 ? `${count(internal)} internal` : counted && `up to ${count(records)} records`}
          >
            {count(topics.data && allTopics.length)}
          </Figure>
          <Figure
            label="Partitions"
            to={href(["services"])}
            note={unhealthy > 0 ? `${count(unhealthy)} unhealthy` : checked && "all in sync"}
          >
            {count(health?.partitions)}
          </Figure>
          <Rate topics={allTopics} />
        </>
      )}
      {groups && (
        <>
          <Figure
            label="Consumer groups"
            to={href(["consumers"])}
            note={allGroups.length > 0 && `${count(allGroups.filter(({ active }) => active).length)} active`}
          >
            {count(groups.data && allGroups.length)}
          </Figure>
          <Figure label="Longest wait" to={worst && links.group(worst.id)} note={Boolean(worst?.lagSeconds) && worst?.id}>
            {worst ? waitText(worst) : unknown}
          </Figure>
        </>
      )}
    </ul>
  );
}
