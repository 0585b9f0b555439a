import { useMemo, useSyncExternalStore } from "react";
import { Store, useStore } from "../api/store";

// Views live in the fragment. So no proxy decodes a name in it, none logs a shared query, and any base path works.

// Routes are relative to the page, and the cookie is only for the base path, so the page must stand exactly there.
const basePath = document.querySelector<HTMLMetaElement>('meta[name="base-path"]')?.content ?? "";
if (basePath.startsWith("/")) window.history.replaceState(null, "", `${basePath}/${window.location.hash}`);

type Params = Record<string, string | undefined>;

export interface Place {
  environment: string;
  /** The steps after the environment, each decoded once. */
  steps: string[];
  params: URLSearchParams;
}

function decode(step: string): string {
  try {
    return decodeURIComponent(step);
  } catch {
    return step; // a bare % that somebody typed
  }
}

function read(address = window.location.hash): Place {
  const [, path = "", search] = /^#?\/?([^?]*)\??(.*)$/s.exec(address) ?? [];
  const [environment = "", ...steps] = path.split("/").filter(Boolean).map(decode);
  return { environment, steps, params: new URLSearchParams(search) };
}

const place = new Store(read());
window.addEventListener("hashchange", () => place.set(read()));

export function usePlace(): Place {
  return useStore(place);
}

/** The place without its parameters, so that typing in a search does not redraw the caller. */
export function usePath(): Omit<Place, "params"> {
  const path = useSyncExternalStore(place.subscribe, () => href(place.get().steps));
  return useMemo(() => read(path), [path]);
}

/** The address of a view, by default in the environment that is shown. */
export function href(steps: string[], params: Params = {}, environment = place.get().environment): string {
  const search = new URLSearchParams(Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]))).toString();
  return `#/${[environment, ...steps].map(encodeURIComponent).join("/")}${search && "?"}${search}`;
}

export function navigate(to: string, { replace = false } = {}): void {
  window.history[replace ? "replaceState" : "pushState"](null, "", to);
  // The browser announces neither. Going to another view must, like a link, close the dialog of this one.
  if (replace) place.set(read());
  else window.dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Changes parameters of the view's address, without a new entry in the history. */
export function setParams(changes: Params): void {
  const { steps, params } = place.get();
  navigate(href(steps, { ...Object.fromEntries(params), ...changes }), { replace: true });
}

/** State that lives in the address. */
export function useParam(name: string, fallback = ""): [string, (value: string) => void] {
  const given = useSyncExternalStore(place.subscribe, () => place.get().params.get(name));
  return [given ?? fallback, (value) => setParams({ [name]: value === fallback ? undefined : value })];
}
