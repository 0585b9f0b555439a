import type { ReactNode } from "react";
import type { Int } from "../../api/json";
import { links } from "../../app/links";
import { useSession } from "../../app/session";
import { unknown, words } from "../../ui/format";
import { Status, type Tone } from "../../ui/Status";
import { subjectOf } from "./model";

const tones: Record<string, Tone> = { CRITICAL: "bad", HIGH: "bad", MEDIUM: "warn", LOW: "warn" };

export function Severity({ level }: { level: string }): ReactNode {
  return <Status tone={tones[level] ?? "info"}>{words(level)}</Status>;
}

const topicDeleted = 4001;

/** An alert's instance, with links to what it names. */
export function About({ alertId, instance }: { alertId: Int; instance: string }): ReactNode {
  const { can } = useSession();
  if (!instance) return unknown;
  const { group, topic, connector, processor } = subjectOf(alertId, instance);
  if (processor && can("ViewSQLProcessors")) return <a href={links.processor(processor)}>{instance}</a>;
  if (connector && can("ViewConnectors", connector[0])) return <a href={links.connector(...connector)}>{instance}</a>;
  if (!group && !topic) return instance;
  return (
    <>
      {group && (can("ViewKafkaConsumers") ? <a href={links.group(group)}>{group}</a> : group)}
      {group && topic && <span className="dimmed"> on </span>}
      {topic && (alertId !== topicDeleted && can("ShowTopic", topic) ? <a href={links.topic(topic)}>{topic}</a> : topic)}
    </>
  );
}
