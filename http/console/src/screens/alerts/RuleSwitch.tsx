import { Switch } from "@mantine/core";
import type { ReactNode } from "react";
import { useAction } from "../../ui/action";
import { Status } from "../../ui/Status";

interface Props {
  name: string;
  on: boolean;
  /** Absent for a user who may only look. */
  save?: (enabled: boolean) => Promise<unknown>;
}

export function RuleSwitch({ name, on, save }: Props): ReactNode {
  const { act, busy } = useAction(async (enabled: boolean) => {
    await save?.(enabled);
    return `Switched ${enabled ? "on" : "off"} “${name}”.`;
  });
  if (!save) return <Status tone={on ? "good" : "quiet"}>{on ? "On" : "Off"}</Status>;
  return <Switch aria-label={name} checked={on} withThumbIndicator={false} onChange={(event) => busy || act(event.target.checked)} />;
}
