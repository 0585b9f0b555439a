import { Stack } from "@mantine/core";
import { type ComponentProps, type ReactNode, useState } from "react";
import { FormDialog } from "./dialogs";
import type { Form } from "./form";

type Props<V> = ComponentProps<typeof FormDialog<V>> & {
  /** Asks the server for a dry run, and says what would happen. */
  review: (values: V) => Promise<ReactNode>;
};

const showButtons = (outcome: HTMLElement | null) => void outcome?.closest("form")?.parentElement?.scrollIntoView({ block: "end" });

/** A form whose button first shows the dry run, and then makes the change. Any edit calls for another dry run. */
export function ReviewDialog<V>({ form, verb, review, children, ...dialog }: Props<V>): ReactNode {
  const [seen, setSeen] = useState<{ values: V; outcome: ReactNode }>();
  const reviewed = seen?.values === form.values;
  const rehearsal: Form<V> = {
    ...form,
    async submit() {
      await form.submit(async (values) => setSeen({ values, outcome: await review(values) }));
      return false; // so the dialog stays
    },
  };
  return (
    <FormDialog {...dialog} form={reviewed ? form : rehearsal} verb={reviewed ? verb : "Preview"}>
      {children}
      {reviewed && (
        <Stack ref={showButtons} gap="sm" role="status" aria-label="Dry run">
          {seen?.outcome}
        </Stack>
      )}
    </FormDialog>
  );
}
