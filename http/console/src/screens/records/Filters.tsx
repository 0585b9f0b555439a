import { Button, Group, NativeSelect, TextInput } from "@mantine/core";
import { type FormEvent, type ReactNode, useState } from "react";
import { setParams, usePlace } from "../../app/location";
import { localTime } from "../../ui/format";
import { momentOf, type Problems } from "./scope";

const kinds = [
  { value: "q", label: "Text" },
  { value: "where", label: "Where" },
];

/** What is typed, which gives way when the address changes. */
function useTyped(applied: string): [string, (typed: string) => void] {
  const [state, setState] = useState({ applied, typed: applied });
  if (state.applied !== applied) setState({ applied, typed: applied });
  return [state.typed, (typed) => setState({ applied, typed })];
}

interface Props {
  partitions: number;
  problems: Problems;
  /** For a search that is the same as the last. */
  onAgain: () => void;
  children: ReactNode;
}

/** Each search is a query that is journalled, so it waits for Enter. */
export function Filters({ partitions, problems, onAgain, children }: Props): ReactNode {
  const { params } = usePlace();
  const at = params.get("at") ?? "";
  const moment = momentOf(at);
  const shownAt = moment === undefined || moment % 1000 !== 0 ? at : localTime(moment);
  const [kind, setKind] = useTyped(params.has("where") ? "where" : "q");
  const [filter, setFilter] = useTyped(params.get("where") ?? params.get("q") ?? "");
  const [jump, setJump] = useTyped(shownAt);
  const numbers = Array.from({ length: partitions }, (_, partition) => ({ value: String(partition), label: `Partition ${partition}` }));

  const apply = (event: FormEvent) => {
    event.preventDefault();
    const time = momentOf(jump);
    // The address has UTC, so that a link means the same moment everywhere.
    const wanted = { q: "", where: "", [kind]: filter.trim(), at: time === undefined ? jump.trim() : new Date(time).toISOString() };
    if (Object.entries(wanted).every(([name, value]) => value === (params.get(name) ?? ""))) onAgain();
    else setParams({ ...wanted, patient: undefined, record: undefined, ...(wanted.at && { live: undefined }) });
  };

  return (
    <Group component="form" role="search" gap="xs" align="flex-start" flex="none" onSubmit={apply}>
      <NativeSelect aria-label="Kind of filter" data={kinds} value={kind} onChange={(event) => setKind(event.target.value)} />
      <TextInput
        type="search"
        flex="1 1 200px"
        aria-label="Filter"
        autoComplete="off"
        spellCheck={false}
        placeholder={kind === "q" ? "Text in the key, value or headers" : "total > 100 AND _key LIKE 'a%'"}
        error={problems.filter}
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
      <NativeSelect
        aria-label="Partition"
        data={[{ value: "", label: "All partitions" }, ...numbers]}
        error={problems.partition}
        value={params.get("partition") ?? ""}
        onChange={(event) => setParams({ partition: event.target.value })}
      />
      <TextInput
        w={250}
        aria-label="Jump to a time or an offset"
        autoComplete="off"
        placeholder={`Offset, or ${localTime(Date.now()).slice(0, 10)} 09:00`}
        error={problems.jump}
        value={jump}
        onChange={(event) => setJump(event.target.value)}
      />
      <Button type="submit">Search</Button>
      {children}
    </Group>
  );
}
