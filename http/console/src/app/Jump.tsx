import { Spotlight, spotlight, type SpotlightActionGroupData } from "@mantine/spotlight";
import { SearchIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { finder } from "../ui/Search";
import { type Destination, useDestinations } from "./destinations";
import { navigate } from "./location";

const mostOfAKind = 6;

/** Those that hold every word, the closest first. */
function best(destinations: Destination[], search: string): Destination[] {
  const wanted = search.trim().toLowerCase();
  if (wanted === "") return destinations.slice(0, mostOfAKind * 2);
  const found = finder(wanted);
  const distance = ({ label }: Destination) => label.length + (label.toLowerCase().startsWith(wanted) ? 0 : 1000);
  return destinations
    .filter(({ label }) => found(label))
    .map((destination) => ({ destination, away: distance(destination) }))
    .sort((a, b) => a.away - b.away)
    .slice(0, mostOfAKind)
    .map(({ destination }) => destination);
}

/** Spotlight selects a result only at a key press, so not one that arrives after the last. */
function takeFirst({ key, currentTarget, nativeEvent }: KeyboardEvent<HTMLElement>): void {
  const dialog = currentTarget.closest("[role=dialog]");
  if (key !== "Enter" || nativeEvent.isComposing || dialog?.querySelector("[data-action][data-selected]")) return;
  dialog?.querySelector<HTMLElement>("[data-action]")?.click();
}

/** Finds a screen, topic, group, processor, connector, subject or environment by name. */
export default function Jump({ environments, onClose }: { environments: string[]; onClose: () => void }): ReactNode {
  const [search, setSearch] = useState("");
  const { kinds, loading } = useDestinations(environments);
  const actions = kinds
    .map(([group, destinations]): SpotlightActionGroupData => ({
      group,
      actions: best(destinations, search).map(({ label, to }) => ({ id: to(), label, onClick: () => navigate(to()) })),
    }))
    .filter((kind) => kind.actions.length > 0);
  useEffect(() => spotlight.open(), []);
  return (
    <Spotlight
      onSpotlightClose={onClose}
      shortcut={null}
      scrollable
      maxHeight={440}
      transitionProps={{ duration: 0 }}
      attributes={{ content: { "aria-label": "Jump to" } }}
      searchProps={{
        "aria-label": "Jump to",
        placeholder: "A screen, topic, group, processor, connector or subject",
        size: "md",
        onKeyDown: takeFirst,
        leftSection: <SearchIcon size={16} aria-hidden />,
      }}
      nothingFound={loading ? "Looking…" : "Nothing has such a name"}
      query={search}
      onQueryChange={setSearch}
      filter={(_, all) => all}
      actions={actions}
    />
  );
}
