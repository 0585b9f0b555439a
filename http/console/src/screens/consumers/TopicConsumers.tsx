import type { ReactNode } from "react";

// STUB
export function TopicConsumers(props: { topic: string }): ReactNode {
  return Object.keys(props).join();
}
