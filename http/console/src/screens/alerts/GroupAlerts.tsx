import type { ReactNode } from "react";

// STUB
export function GroupAlerts(props: { group: string; topics: string[] }): ReactNode {
  return Object.keys(props).join();
}
