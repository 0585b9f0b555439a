import { Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { links } from "../../app/links";
import { Code } from "../../ui/Code";
import { Dialog } from "../../ui/dialogs";

export function Share({ sql }: { sql: string }): ReactNode {
  return (
    <Dialog title="Share this query">
      <Stack gap="sm">
        <Text>The link holds the whole text, with any values in it, and no results. It opens the editor, and runs nothing.</Text>
        <Code label="Link" maxHeight={200}>
          {new URL(links.query(sql), window.location.href).href}
        </Code>
      </Stack>
    </Dialog>
  );
}
