import type { paths } from "../../generated/api";

export type Method = "get" | "post" | "put" | "delete";

/** The paths that have this method. */
export type Path<M extends Method> = { [P in keyof paths]: paths[P][M] extends { responses: object } ? P : never }[keyof paths];

type Operation<M extends Method, P extends keyof paths> = NonNullable<paths[P][M]>;
type Content<R> = R extends { content: infer C } ? C[keyof C] : never;

/** What a route answers with, in all its forms. */
export type Answer<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { responses: infer R } ? Content<R[Exclude<keyof R, "default">]> : never;

/** What a GET answers with. */
export type Got<P extends Path<"get">> = NonNullable<Answer<"get", P>>;

/** An item of the list that a GET answers with. */
export type Item<P extends Path<"get">> = ItemOf<Got<P>>;
type ItemOf<L> = L extends readonly (infer T)[] ? T : L extends { values: readonly (infer T)[] | null } ? T : never;

/** What a change answers with after a dry run. */
export type Plan<M extends Method, P extends keyof paths> = Exclude<Answer<M, P>, string | null>;

export type Body<M extends Method, P extends keyof paths> =
  Operation<M, P> extends { requestBody?: infer B } ? Content<NonNullable<B>> : never;

export type Input<M extends Method, P extends keyof paths> = (Operation<M, P> extends { parameters: infer Given }
  ? Omit<Given, "header" | "cookie">
  : never) & { body?: Body<M, P>; signal?: AbortSignal };

export type JournalEvent = NonNullable<Got<"/api/v1/journal">["events"]>[number];

/** The items of a list, whether or not it came as a page. */
export function itemsOf<T>(list: readonly T[] | { values: readonly T[] | null } | null | undefined): readonly T[] {
  return (Array.isArray(list) ? (list as readonly T[]) : (list as { values: readonly T[] | null } | null | undefined)?.values) ?? none;
}

const none: readonly never[] = [];
