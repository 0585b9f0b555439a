import { reasonOf } from "../../api/client";
import { FieldError } from "../../ui/form";

/** A duration as one would type it: the server's 1h0m0s is 1h, PT10M is 10m, and none is blank. */
export function tidySpan(span: string): string {
  if (span === "0s") return "";
  return (/^PT(\d+[HMS])+$/i.test(span) ? span.slice(2).toLowerCase() : span).replace(/(?<=[hm])(0[ms])+$/, "");
}

/** The server quotes a duration that it cannot read, but does not name its field. This finds it among `spans`. */
export async function withSpans<T>(spans: Record<string, string>, change: Promise<T>): Promise<T> {
  try {
    return await change;
  } catch (error) {
    const quoted = /"(.*)" must be a duration/.exec(reasonOf(error))?.[1];
    const field = Object.entries(spans).find(([, typed]) => typed.trim().slice(0, 40) === quoted)?.[0];
    throw field ? new FieldError(field, "This must be a duration of up to a year, such as 90s, 10m or 2d.") : error;
  }
}
