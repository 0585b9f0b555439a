import { Button, Skeleton, Stack, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CloudOff, Inbox, Lock, type LucideIcon, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ApiError, reasonOf } from "../api/client";
import type { Int } from "../api/json";
import { Notice } from "./Status";
import { Ago } from "./Time";

export function Loading(): ReactNode {
  return (
    <Stack gap="sm" py="sm" role="status" aria-label="Loading" aria-busy>
      {["100%", "92%", "96%", "70%"].map((width) => (
        <Skeleton key={width} height={18} width={width} />
      ))}
    </Stack>
  );
}

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  action?: ReactNode;
  /** What would put something here. */
  children?: ReactNode;
}

export function Empty({ title, icon: Icon = Inbox, action, children }: EmptyProps): ReactNode {
  return (
    <Stack align="center" gap={4} py="xl" px="md" ta="center">
      <Icon size={24} strokeWidth={1.5} className="dimmed" aria-hidden />
      <Text fw={600}>{title}</Text>
      <Text c="dimmed" maw={520} mb={4} style={{ overflowWrap: "anywhere" }}>
        {children}
      </Text>
      {action}
    </Stack>
  );
}

const refusals: Record<number, [string, LucideIcon]> = { 403: ["You may not see this", Lock], 404: ["Not found", SearchX] };
const refusalOf = (error: unknown) => (error instanceof ApiError ? refusals[error.status] : undefined);

export function Failed({ error, retry }: { error: unknown; retry: () => void }): ReactNode {
  const [title, icon] = refusalOf(error) ?? ["This could not be loaded", CloudOff];
  return (
    <div role="alert">
      <Empty title={title} icon={icon} action={<Button onClick={retry}>Try again</Button>}>
        {reasonOf(error)}
      </Empty>
    </div>
  );
}

/** Shows a query's loading and error states. An earlier answer outlives a failure, unless the thing is gone or forbidden. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }): ReactNode {
  const { data } = query;
  // A query with no answer forgets its error while it tries again, which would flash at every sweep.
  const [last, setLast] = useState(query.error);
  if (query.error && query.error !== last) setLast(query.error);
  const error = query.error ?? (data === undefined && query.errorUpdateCount > 0 ? last : null);
  if (error && (data === undefined || refusalOf(error))) return <Failed error={error} retry={() => void query.refetch()} />;
  if (data === undefined) return <Loading />;
  return (
    <>
      {error && (
        <Notice tone="warn">
          This was loaded <Ago at={query.dataUpdatedAt} /> and could not be renewed. {reasonOf(error)}
        </Notice>
      )}
      {children(data)}
    </>
  );
}

interface Freshness {
  stale: boolean;
  observedAt: Int | null;
  problem?: string;
}

/** Says so if the last sweep could not renew any of these. */
export function Stale({ of }: { of: Freshness | readonly Freshness[] }): ReactNode {
  const all = [of].flat();
  const stale = all.filter((one) => one.stale);
  const first = stale[0];
  if (!first) return null;
  return (
    <Notice tone="warn">
      {stale.length === all.length ? "These figures are" : "Some figures are"} stale
      {first.observedAt !== null && (
        <>
          , last read <Ago at={first.observedAt} />
        </>
      )}
      . {reasonOf(first.problem)}
    </Notice>
  );
}
