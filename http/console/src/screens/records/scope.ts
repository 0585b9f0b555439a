import { reasonOf } from "../../api/client";
import { type Int, parseInteger } from "../../api/json";
import { confined, containing, type Scope } from "./statements";

const patience = 20;

export type Problems = Partial<Record<"filter" | "jump" | "partition", string>>;

function whole(text: string): Int | undefined {
  const number = parseInteger(text);
  return number !== undefined && number >= 0 ? number : undefined;
}

/** Reads 2030-01-31, 2030-01-31 12:00 and the like, as local time unless there is a zone. */
export function momentOf(text: string): number | undefined {
  const [, day, clock = "00:00", zone = ""] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/i.exec(text.trim()) ?? [];
  const moment = Date.parse(`${day}T${clock}${zone.toUpperCase()}`);
  // Date.parse takes 31 February for a day in March.
  return day && !Number.isNaN(moment) && new Date(day).toISOString().startsWith(day) ? moment : undefined;
}

/** What the address asks for. With any problem, nothing is read. */
export function scopeOf(topic: string, partitions: Int, params: URLSearchParams): { scope: Scope; problems: Problems } {
  const [text, condition, partition, at] = ["q", "where", "partition", "at"].map((name) => params.get(name) ?? "");
  const scope: Scope = { topic, conditions: text ? [containing(text)] : [] };
  const problems: Problems = {};
  try {
    if (condition) scope.conditions.push(confined(condition));
  } catch (error) {
    problems.filter = reasonOf(error);
  }
  if ((text || condition) && !params.has("patient")) scope.patience = patience;
  if (partition) {
    scope.partition = whole(partition);
    if (scope.partition === undefined || scope.partition >= partitions) problems.partition = `There is no partition ${partition}.`;
  }
  if (at && !params.has("live")) {
    const [offset, time] = [whole(at), momentOf(at)];
    if (offset !== undefined) scope.conditions.push(`_meta.offset <= ${offset}`);
    // Times are shown to the second, so the whole of that second counts.
    else if (time !== undefined) scope.time = time % 1000 === 0 ? time + 999 : time;
    else problems.jump = "Give an offset, or a time as 2030-01-31 12:00.";
  }
  return { scope, problems };
}
