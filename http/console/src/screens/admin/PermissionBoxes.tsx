import { Checkbox, SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { meaningOf, type Meanings } from "./permissions";

interface Props {
  offered: Meanings;
  /** Those that are not offered are kept. */
  value: string[];
  onChange: (value: string[]) => void;
  /** Also offers these, which the group already has. */
  held?: string[] | null;
}

export function PermissionBoxes({ offered, value, onChange, held }: Props): ReactNode {
  return (
    <SimpleGrid cols={3} spacing="xs" verticalSpacing={6} mt="xs">
      {[...new Set([...Object.keys(offered), ...(held ?? [])])].map((permission) => (
        <Checkbox
          key={permission}
          label={permission}
          description={meaningOf(permission)}
          styles={{ description: { marginTop: 0 } }}
          checked={value.includes(permission)}
          onChange={({ target }) => onChange(target.checked ? [...value, permission] : value.filter((other) => other !== permission))}
        />
      ))}
    </SimpleGrid>
  );
}
