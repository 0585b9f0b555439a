import { createParser, type EventSourceMessage } from "eventsource-parser";
import { asText, isObject, parse, stringify } from "./json";
import { Store } from "./store";
import type { Answer, Input, Method, Path } from "./types";

/** The server's refusal, in its own words. The status is 0 if there was no answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** Where a mistake in SQL begins. */
    readonly place?: { line: number; column: number },
  ) {
    super(message);
  }
}

/** Whether the server has stopped accepting the cookie. */
export const loginNeeded = new Store(false);

interface Parts {
  path?: Record<string, unknown>;
  query?: Record<string, unknown>;
  body?: unknown;
  signal?: AbortSignal;
}

/** The routes of one environment, or with no name, of the first. */
export class Api {
  constructor(readonly environment = "") {}

  readonly get = <P extends Path<"get">>(path: P, input?: Input<"get", P>) => this.call("get", path, input);
  readonly post = <P extends Path<"post">>(path: P, input?: Input<"post", P>) => this.call("post", path, input);
  readonly put = <P extends Path<"put">>(path: P, input?: Input<"put", P>) => this.call("put", path, input);
  readonly delete = <P extends Path<"delete">>(path: P, input?: Input<"delete", P>) => this.call("delete", path, input);

  /** A route's address, relative to the page so that it keeps any base path. */
  url(template: string, { path = {}, query = {} }: Parts = {}): string {
    const filled = template.replace(/\{(\w+)\}/g, (_, name: string) => stepOf(asText(path[name])));
    const search = new URLSearchParams();
    for (const [name, given] of Object.entries(query)) {
      for (const value of [given].flat()) if (value !== undefined && value !== "") search.append(name, asText(value));
    }
    const prefix = this.environment && `/api/v1/environments/${encodeURIComponent(this.environment)}/proxy`;
    return `.${prefix}${filled}${search.size > 0 ? "?" : ""}${search.toString()}`;
  }

  /** Reads server-sent events until the server ends them. onBytes hears of heartbeats too. */
  async stream<M extends "get" | "post", P extends Path<M>>(
    method: M,
    path: P,
    input: Input<M, P>,
    handlers: { onOpen?: () => void; onBytes?: () => void; onEvent: (event: EventSourceMessage) => void },
  ): Promise<void> {
    const response = await this.send(method, path, input);
    handlers.onOpen?.();
    const parser = createParser({ onEvent: handlers.onEvent });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      handlers.onBytes?.();
      parser.feed(chunk.value);
    }
  }

  private async call<M extends Method, P extends Path<M>>(method: M, path: P, input?: Input<M, P>): Promise<Answer<M, P>> {
    return (await contentOf(await this.send(method, path, input))) as Answer<M, P>;
  }

  private async send(method: Method, path: string, parts: Parts = {}): Promise<Response> {
    const body = parts.body === undefined ? undefined : stringify(parts.body);
    const url = this.url(path, parts);
    const response = await fetch(url, { method: method.toUpperCase(), body, signal: parts.signal }).catch((cause: unknown) => {
      if (parts.signal?.aborted) throw cause;
      throw new ApiError(0, method === "get" ? "Loupe did not answer." : "Loupe did not answer, so this may or may not have been done.");
    });
    if (response.ok) return response;
    if (response.status === 401 && path !== "/api/login") loginNeeded.set(true);
    const refusal = await contentOf(response);
    if (!isObject(refusal)) throw new ApiError(response.status, `Loupe cannot be reached (HTTP ${response.status}).`);
    const { message, fromLine: line, fromColumn: column } = refusal;
    throw new ApiError(
      response.status,
      asText(message),
      typeof line === "number" && typeof column === "number" ? { line, column } : undefined,
    );
  }
}

function stepOf(name: string): string {
  // A browser resolves these however they are encoded, and would call another route.
  if (name === "." || name === "..") throw new Error(`A browser cannot address something named "${name}". Use the API for it.`);
  return encodeURIComponent(name);
}

async function contentOf(response: Response): Promise<unknown> {
  const text = await response.text();
  return text !== "" && response.headers.get("Content-Type")?.includes("json") ? parse(text) : text;
}

/** For the routes that are the same in every environment. */
export const server = new Api();

export function reasonOf(error: unknown): string {
  const reason = error instanceof Error ? error.message : asText(error);
  return reason.charAt(0).toUpperCase() + reason.slice(1);
}
