import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { NoMatches, SearchBar, useSearch } from "../../ui/Search";
import { Loaded } from "../../ui/states";
import { AlertTable } from "./AlertTable";
import type { Alert } from "./model";
import { NoAlerts } from "./OpenAlerts";

const textOf = ({ labels, annotations }: Alert) => `${labels.severity} ${labels.category} ${labels.instance} ${annotations.summary}`;

export function Open(): ReactNode {
  const query = useGet("/api/v1/alert/open");
  const all = itemsOf(query.data);
  const found = useSearch(all, textOf);
  return (
    <Loaded query={query}>
      {() => (
        <>
          <SearchBar noun="open alert" shown={found.length} total={all.length} />
          <AlertTable alerts={found} sortParam="sort" empty={all.length > 0 ? <NoMatches /> : <NoAlerts />} />
        </>
      )}
    </Loaded>
  );
}
