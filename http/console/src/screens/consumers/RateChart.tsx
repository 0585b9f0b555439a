import type { ReactNode } from "react";

// STUB
export function RateChart(props: { topic: string }): ReactNode {
  return Object.keys(props).join();
}
