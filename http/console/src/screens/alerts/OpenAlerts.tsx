import type { ReactNode } from "react";

// STUB
export function OpenAlerts(props: { maxHeight?: number }): ReactNode {
  return Object.keys(props).join();
}
