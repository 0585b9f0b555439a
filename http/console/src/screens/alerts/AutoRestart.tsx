import type { ReactNode } from "react";

// STUB
export function AutoRestart(props: { cluster: string; connector: string }): ReactNode {
  return Object.keys(props).join();
}
