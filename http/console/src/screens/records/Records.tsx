import type { ReactNode } from "react";

// STUB
export function Records(props: { topic: string }): ReactNode {
  return Object.keys(props).join();
}
