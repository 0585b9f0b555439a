import type { ReactNode } from "react";

// STUB
export function History(props: { of: { topic: string } | { group: string } | { cluster: string; connector: string } }): ReactNode {
  return Object.keys(props).join();
}
