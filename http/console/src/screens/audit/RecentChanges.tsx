import type { ReactNode } from "react";

// STUB
export function RecentChanges(props: { limit: number }): ReactNode {
  return Object.keys(props).join();
}
