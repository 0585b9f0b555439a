import { ActionIcon, Button, Menu } from "@mantine/core";
import { ChevronDown, Ellipsis } from "lucide-react";
import type { ReactNode } from "react";

export interface Action {
  label: string;
  run: () => void;
  /** False leaves it out, as for a user who may not take it. */
  shown?: boolean;
  danger?: boolean;
}

/** A menu of actions, or nothing if none is offered. With `of`, it is a row's small button, named after that thing. */
export function Actions({ of, actions }: { of?: string; actions: Action[] }): ReactNode {
  const shown = actions.filter((action) => action.shown !== false);
  if (shown.length === 0) return null;
  return (
    <Menu withInitialFocusPlaceholder={false}>
      <Menu.Target>
        {of === undefined ? (
          <Button rightSection={<ChevronDown size={14} aria-hidden />}>Actions</Button>
        ) : (
          <ActionIcon size={24} aria-label={`Actions for ${of}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        )}
      </Menu.Target>
      <Menu.Dropdown>
        {shown.map(({ label, run, danger }) => (
          <Menu.Item key={label} c={danger ? "var(--bad)" : undefined} onClick={run}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
