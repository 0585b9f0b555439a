import type { Int } from "../api/json";

export type Sortable = string | Int | null | undefined;

const collator = new Intl.Collator("en", { numeric: true });

/** Sorts one table's rows. Collating is slow, so it remembers the order of the texts for the next search or refresh. */
export class Sorter {
  private ranks = new Map<string, number>();

  /** The rows' indexes in order: numbers before texts, and unknown values last in either direction. */
  order(values: readonly Sortable[], descending: boolean): number[] {
    const texts = values.filter((value) => typeof value === "string");
    if (!texts.every((text) => this.ranks.has(text))) {
      this.ranks = new Map([...new Set(texts)].sort(collator.compare).map((text, rank) => [text, rank]));
    }
    const keys = values.map((value) => (typeof value === "string" ? this.ranks.get(value) : value));
    const sign = descending ? -1 : 1;
    return [...keys.keys()].sort((i, j) => {
      const a = keys[i];
      const b = keys[j];
      if (a == null || b == null) return Number(a == null) - Number(b == null);
      const byKind = Number(typeof values[i] === "string") - Number(typeof values[j] === "string");
      return sign * (byKind || (a < b ? -1 : a > b ? 1 : 0));
    });
  }
}
