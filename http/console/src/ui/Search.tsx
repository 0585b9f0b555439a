import { Group, Text, TextInput } from "@mantine/core";
import { SearchIcon, SearchX } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useParam } from "../app/location";
import { count, plural } from "./format";
import { Empty } from "./states";

/** Whether the text has every word of the search, in any letter case. */
export function finder(search: string): (text: string) => boolean {
  const wanted = search.toLowerCase().split(/\s+/);
  return (text) => {
    const lower = text.toLowerCase();
    return wanted.every((word) => lower.includes(word));
  };
}

/** The rows that match the view's SearchBar. Define textOf outside the component, or a long list is searched at each render. */
export function useSearch<T>(rows: readonly T[], textOf: (row: T) => string): readonly T[] {
  const [search] = useParam("q");
  return useMemo(() => {
    const found = finder(search);
    const matching = search ? rows.filter((row) => found(textOf(row))) : rows;
    return matching.length === rows.length ? rows : matching; // so typing a shared prefix sorts nothing again
  }, [rows, search, textOf]);
}

interface Props {
  noun: string;
  nouns?: string;
  shown: number;
  total: number;
  /** More filters. */
  children?: ReactNode;
  actions?: ReactNode;
}

/** The bar above a list. What is typed lives in the address. */
export function SearchBar({ noun, nouns = `${noun}s`, shown, total, children, actions }: Props): ReactNode {
  const [search, setSearch] = useParam("q");
  return (
    <Group gap="md" flex="none">
      <TextInput
        type="search"
        w={280}
        aria-label={`Search ${nouns}`}
        placeholder={`Search ${nouns}`}
        leftSection={<SearchIcon size={14} aria-hidden />}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      {children}
      <Text c="dimmed" ml="auto">
        {shown !== total && `${count(shown)} of `}
        {plural(total, noun, nouns)}
      </Text>
      {actions}
    </Group>
  );
}

export function NoMatches(): ReactNode {
  return (
    <Empty title="Nothing matches" icon={SearchX}>
      Try fewer words, or other filters.
    </Empty>
  );
}
