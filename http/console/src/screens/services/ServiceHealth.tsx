import type { ReactNode } from "react";

// STUB
export function ServiceHealth(props: { compact?: boolean }): ReactNode {
  return Object.keys(props).join();
}
