import { Button, Group, Modal, Stack, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Fragment, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { loginNeeded } from "../api/client";
import { Store, useStore } from "../api/store";
import { type Form, useForm } from "./form";
import { Loaded } from "./states";
import { Notice } from "./Status";

// The one open dialog lives apart from its button, so it survives a list that changes beneath it.
const current = new Store<{ key: number; dialog: ReactNode }>({ key: 0, dialog: null });
let opener: Element | null = null;

/** Shows a Dialog, FormDialog or ConfirmDialog, in place of any other. */
export function openDialog(dialog: ReactNode): void {
  if (!current.get().dialog) opener = document.activeElement;
  current.set({ key: current.get().key + 1, dialog });
}

export function closeDialog(): void {
  current.set({ ...current.get(), dialog: null });
  if (opener instanceof HTMLElement) opener.focus();
  opener = null;
}

window.addEventListener("hashchange", closeDialog);

export function DialogHost(): ReactNode {
  const { key, dialog } = useStore(current);
  return <Fragment key={key}>{dialog}</Fragment>;
}

interface DialogProps {
  title: string;
  wide?: boolean;
  children?: ReactNode;
}

export function Dialog({ title, wide, children }: DialogProps): ReactNode {
  // It gives way to the login page, and comes back with what was typed.
  const locked = useStore(loginNeeded);
  return (
    <Modal
      opened={!locked}
      onClose={closeDialog}
      closeOnClickOutside={false}
      returnFocus={false}
      size={wide ? 820 : 520}
      title={title}
      styles={{ title: { fontSize: 15, fontWeight: 600, overflowWrap: "anywhere" } }}
    >
      {children}
    </Modal>
  );
}

interface FormDialogProps<V> extends DialogProps {
  form: Form<V>;
  /** The button's label. */
  verb: string;
  /** Makes the change, and returns the sentence for its success. The dialog then closes, unless this opened another. */
  onSubmit: (values: V) => Promise<string | void>;
  danger?: boolean;
  disabled?: boolean;
  /** More buttons, on the left. */
  extra?: ReactNode;
}

/** A form that stays open with what was typed until the server accepts it. Mark the first field data-autofocus. */
export function FormDialog<V>({ form, verb, onSubmit, danger, disabled, extra, children, ...dialog }: FormDialogProps<V>): ReactNode {
  const submit = async () => {
    const { key } = current.get();
    if (!form.busy && !disabled && (await form.submit(onSubmit)) && current.get().key === key) closeDialog();
  };
  // In a long form, the field that was refused may be out of sight.
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (!form.busy) element.current?.querySelector(".mantine-InputWrapper-error")?.scrollIntoView({ block: "center" });
  }, [form.busy]);
  return (
    <Dialog {...dialog}>
      <form
        ref={element}
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <Stack gap="sm">
          {children}
          {form.problem && <Notice tone="bad">{form.problem}</Notice>}
          <Group gap="xs" mt="xs">
            {extra}
            <Button ml="auto" onClick={closeDialog}>
              Cancel
            </Button>
            <Button type="submit" variant="filled" color={danger ? "red" : undefined} loading={form.busy} disabled={disabled}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}

interface ConfirmProps extends DialogProps {
  /** What the user must type. */
  name: string;
  verb: string;
  /** Asks the server for a dry run, and says what would happen. If it is refused, so is the change. */
  dryRun: () => Promise<ReactNode>;
  onConfirm: () => Promise<string | void>;
}

/** For anything destructive: shows the dry run, and asks for the name. */
export function ConfirmDialog({ name, dryRun, onConfirm, children, ...dialog }: ConfirmProps): ReactNode {
  const form = useForm({});
  const [typed, setTyped] = useState("");
  // Its key has no environment or route, so nothing refreshes it, and the user confirms what they read.
  const plan = useQuery({ queryKey: ["dry run", useId()], queryFn: dryRun, gcTime: 0, staleTime: "static", structuralSharing: false });
  return (
    <FormDialog {...dialog} form={form} danger disabled={!plan.isSuccess || typed.trim() !== name.trim()} onSubmit={onConfirm}>
      {children && <Text>{children}</Text>}
      <Loaded query={plan}>{(outcome) => outcome}</Loaded>
      <TextInput
        data-autofocus
        autoComplete="off"
        label={
          <>
            Type <span className="mono">{name}</span> to confirm
          </>
        }
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
    </FormDialog>
  );
}
