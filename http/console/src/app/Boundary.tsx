import { Button } from "@mantine/core";
import { CloudOff } from "lucide-react";
import { Component, type ReactNode } from "react";
import { reasonOf } from "../api/client";
import { Empty } from "../ui/states";

/** Keeps the rest of the console working if a screen fails, as when its file is gone after an upgrade. */
export class Boundary extends Component<{ children: ReactNode }, { reason?: string }> {
  override state: { reason?: string } = {};

  static getDerivedStateFromError(error: unknown): { reason: string } {
    return { reason: reasonOf(error) };
  }

  override render(): ReactNode {
    if (this.state.reason === undefined) return this.props.children;
    return (
      <Empty
        title="This screen could not be shown"
        icon={CloudOff}
        action={<Button onClick={() => window.location.reload()}>Reload</Button>}
      >
        {this.state.reason}
      </Empty>
    );
  }
}
