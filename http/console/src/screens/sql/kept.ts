import { useLocalStorage } from "@mantine/hooks";
import { useMemo } from "react";
import { isObject } from "../../api/json";
import { usePlace } from "../../app/location";
import { useSession } from "../../app/session";

export interface Entry {
  sql: string;
  at: number;
}

export interface Kept {
  entries: Entry[];
  add: (sql: string) => void;
  forget: (sql: string) => void;
  clear: () => void;
  /** Whether queries are added at all. */
  keeping: boolean;
  setKeeping: (keeping: boolean) => void;
  /** The editor's text. It lasts as long as the browser's tab. */
  draft: () => string;
  setDraft: (sql: string) => void;
}

const mostEntries = 100;
const longest = 20_000;

const isEntry = (entry: unknown): entry is Entry => isObject(entry) && typeof entry.sql === "string" && typeof entry.at === "number";

/** Storage may be full or turned off, which must not stop the typing. */
function tolerating<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

/** What this browser keeps of one user's queries in one environment. */
export function useKept(): Kept {
  const { user } = useSession();
  const key = `loupe-sql/${encodeURIComponent(user)}/${encodeURIComponent(usePlace().environment)}`;
  const [stored, store] = useLocalStorage<unknown>({ key, defaultValue: null, getInitialValueInEffect: false });
  const [keeping, setKeeping] = useLocalStorage({ key: `${key}/keeping`, defaultValue: true, getInitialValueInEffect: false });
  const entries = useMemo(() => (Array.isArray(stored) ? stored.filter(isEntry) : []), [stored]);
  const without = (sql: string) => entries.filter((entry) => entry.sql !== sql);
  return {
    entries,
    add: (sql) => keeping && sql.length <= longest && store([{ sql, at: Date.now() }, ...without(sql)].slice(0, mostEntries)),
    forget: (sql) => store(without(sql)),
    clear() {
      store([]);
      tolerating(() => sessionStorage.removeItem(key));
    },
    keeping,
    setKeeping,
    draft: () => tolerating(() => sessionStorage.getItem(key)) ?? "",
    setDraft: (sql) => tolerating(() => sessionStorage.setItem(key, keeping ? sql : "")),
  };
}
