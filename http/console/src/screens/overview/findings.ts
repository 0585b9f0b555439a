import type { FeedState } from "../../api/feed";
import { itemsOf } from "../../api/types";
import { links } from "../../app/links";
import { href } from "../../app/location";
import type { Can } from "../../app/session";
import { plural } from "../../ui/format";
import { statusOf } from "../consumers/groups";
import type { Facts } from "./facts";

/** Something that is wrong, or with the tone `quiet`, something that is not known. */
export interface Finding {
  tone: "bad" | "warn" | "quiet";
  text: string;
  href?: string;
}

type Maybe = Finding | false | undefined;

const doubt = (text: string, to?: string): Finding => ({ tone: "quiet", text, href: to });

const serviceNames = [
  ["brokers", "broker"],
  ["zookeeper", "ZooKeeper node"],
  ["connect", "Connect worker"],
  ["schemaRegistry", "schema registry node"],
  ["alertmanager", "Alertmanager endpoint"],
] as const;

function inCluster({ cluster: { data: cluster }, services, partitions }: Facts): Maybe[] {
  const to = href(["services"]);
  const cutOff = cluster?.condition === "unreachable" || cluster?.condition === "replaced";
  const offline = itemsOf(partitions?.data?.offline).length;
  const short = itemsOf(partitions?.data?.underReplicated).length;
  return [
    cutOff && { tone: "bad", text: cluster.condition === "replaced" ? "another cluster answers" : "Kafka cannot be reached", href: to },
    cluster?.condition === "degraded" && { tone: "warn", text: "part of the cluster cannot be read", href: to },
    cluster?.condition === "starting" ? doubt("Loupe is reading the cluster") : !cutOff && cluster?.stale && doubt("the figures are stale"),
    ...serviceNames.map(([key, noun]): Maybe => {
      const service = services?.data?.[key];
      if (!service || service.status === "unconfigured" || (cutOff && key === "brokers")) return false;
      const down = itemsOf(service.nodes).filter(({ status }) => status === "down").length;
      if (down > 0) return { tone: "bad", text: `${plural(down, noun)} down`, href: to };
      return (service.stale || service.status !== "up") && doubt(`no recent answer from the ${noun}s`, to);
    }),
    offline > 0 && { tone: "bad", text: `${plural(offline, "partition")} offline`, href: to },
    short > 0 && { tone: "warn", text: `${plural(short, "partition")} under-replicated`, href: to },
    Object.keys(partitions?.data?.unknown ?? {}).length > 0 && doubt("some partitions could not be checked", to),
  ];
}

function inAlerts({ alerts }: Facts): Maybe {
  const open = itemsOf(alerts?.data);
  const grave = open.some(({ labels, silenced }) => !silenced && ["HIGH", "CRITICAL"].includes(labels.severity));
  return open.length > 0 && { tone: grave ? "bad" : "warn", text: plural(open.length, "open alert"), href: href(["alerts"]) };
}

function inGroups({ groups }: Facts): Maybe[] {
  const all = itemsOf(groups?.data);
  const having = (status: string, tone: Finding["tone"]): Maybe => {
    const [first, ...others] = all.filter((group) => group.status === status);
    if (!first) return false;
    const { label } = statusOf(first);
    return others.length === 0
      ? { tone, text: `${first.id} is ${label.toLowerCase()}`, href: links.group(first.id) }
      : { tone, text: `${others.length + 1} groups are ${label.toLowerCase()}`, href: href(["consumers"], { q: label }) };
  };
  const unread = all.filter(({ stale, status, lagIsPartial }) => stale || lagIsPartial || status === "unknown").length;
  return [
    having("stalled", "bad"),
    having("falling_behind", "warn"),
    having("stopped", "warn"),
    having("rewound", "warn"),
    unread > 0 && doubt(`${plural(unread, "group")} could not be measured`, href(["consumers"])),
  ];
}

function inConnectors({ connectors }: Facts): Maybe {
  const [first, ...others] = itemsOf(connectors?.data).filter(({ states }) => states.includes("FAILED"));
  if (!first) return false;
  return others.length === 0
    ? { tone: "bad", text: `connector ${first.name} has failed`, href: links.connector(first.cluster, first.name) }
    : { tone: "bad", text: `${others.length + 1} connectors have failed`, href: href(["connectors"]) };
}

const partNames: Record<keyof Facts, string> = {
  cluster: "the cluster",
  services: "services",
  alerts: "alerts",
  topics: "topics",
  partitions: "partitions",
  groups: "consumer groups",
  connectors: "connectors",
};

const list = new Intl.ListFormat("en-GB");

function unseen(facts: Facts, can: Can, feed: FeedState): Maybe[] {
  const parts = Object.entries(partNames).map(([key, name]) => ({ name, query: facts[key as keyof Facts] }));
  const failed = parts.filter(({ query }) => query?.error).map(({ name }) => name);
  const pending = parts.filter(({ query }) => query?.isPending).map(({ name }) => name);
  const hidden = [
    !can("ViewAlertRules") && "alerts and services",
    !can("ShowTopic", "*") && (can("ShowTopic") ? "some topics" : "topics"),
    !can("ViewKafkaConsumers", "*") && (can("ViewKafkaConsumers") ? "some groups" : "groups"),
    !can("ViewConnectors", "*") && (can("ViewConnectors") ? "some connectors" : "connectors"),
  ].filter((part) => part !== false);
  return [
    failed.length > 0 && doubt(`${list.format(failed)} could not be read`),
    pending.length > 0 && doubt(`still checking ${list.format(pending)}`),
    feed !== "live" && doubt("this page is not live"),
    hidden.length > 0 && doubt(`${list.format(hidden)} may be hidden from you`),
  ];
}

/** All that stands between the user and "nothing is wrong", the worst first. */
export function findingsIn(facts: Facts, can: Can, feed: FeedState): Finding[] {
  const all = [...inCluster(facts), inAlerts(facts), inConnectors(facts), ...inGroups(facts), ...unseen(facts, can, feed)];
  return ["bad", "warn", "quiet"].flatMap((tone) => all.filter((one): one is Finding => Boolean(one) && (one as Finding).tone === tone));
}
