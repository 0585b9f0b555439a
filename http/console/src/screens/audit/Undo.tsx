import { Button, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { setParams } from "../../app/location";
import { type Can, useSession } from "../../app/session";
import { Changes } from "../../ui/Changes";
import { ConfirmDialog, openDialog } from "../../ui/dialogs";
import type { Told } from "./events";
import { Sentence } from "./Sentence";

/** An undo takes the permission that making the change does. */
function mayUndo({ type, topics, reversible }: Told, can: Can): boolean {
  if (!reversible) return false;
  if (type.startsWith("topic.")) return itemsOf(topics).every((topic) => can("ConfigureTopic", topic));
  if (type.startsWith("offsets.")) return can("ManageKafkaConsumers");
  return can(type.startsWith("rule.") ? "ManageAlertRules" : "ManageKafkaSettings");
}

export function UndoButton({ event, inRow }: { event: Told; inRow?: boolean }): ReactNode {
  const api = useApi();
  const { can } = useSession();
  if (!mayUndo(event, can)) return null;
  const path = { seq: event.seq };
  const named = /^(?:topic|offsets)\/(.+)/s.exec(event.stream)?.[1];
  const confirm = () => {
    setParams({ seq: undefined }); // the dialog takes the detail's place
    openDialog(
      <ConfirmDialog
        wide
        title={`Undo event ${event.seq}`}
        name={named ?? String(event.seq)}
        verb="Undo change"
        dryRun={async () => {
          const plan = await api.post("/api/v1/journal/{seq}/revert", { path, query: { dryRun: true } });
          return (
            <>
              <Text>The undo makes this change, and is journalled under your name.</Text>
              <Changes before={plan.before} after={plan.after} />
            </>
          );
        }}
        onConfirm={async () => {
          await api.post("/api/v1/journal/{seq}/revert", { path });
          return `Undid event ${event.seq}.`;
        }}
      >
        <Sentence of={event} />
      </ConfirmDialog>,
    );
  };
  return inRow ? (
    <Button size="compact-xs" aria-label={`Undo event ${event.seq}`} onClick={confirm}>
      Undo
    </Button>
  ) : (
    <Button variant="filled" onClick={confirm}>
      Undo
    </Button>
  );
}
