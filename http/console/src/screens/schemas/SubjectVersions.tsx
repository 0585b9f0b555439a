import type { ReactNode } from "react";

// STUB
export function SubjectVersions(props: { subject: string }): ReactNode {
  return Object.keys(props).join();
}
