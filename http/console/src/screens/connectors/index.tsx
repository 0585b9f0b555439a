import type { ReactNode } from "react";
import { Page } from "../../ui/Page";

// STUB
export default function Screen(): ReactNode {
  return <Page title="connectors">STUB</Page>;
}
