import type { Got, Input } from "../../api/types";
import { isObject } from "../../api/json";

export type Timeline = Got<"/api/v1/journal/timeline">;
export type Told = NonNullable<Timeline["events"]>[number];
export type Filter = NonNullable<Input<"get", "/api/v1/journal/timeline">["query"]>;

/** A field of an event's data, or of any other value that may be an object. */
export function fieldOf(value: unknown, name: string): unknown {
  return isObject(value) ? value[name] : undefined;
}

/** A user as the sentences name them. */
export function who(user: string): string {
  return user === "external" ? "someone external" : user === "loupe" ? "Loupe" : user;
}
