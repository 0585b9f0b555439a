import { CloseButton, Group, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import { Code, pretty } from "../../ui/Code";
import { textOf } from "./content";
import classes from "./Detail.module.css";

/** A table, with the detail of a row beside it. */
export function Split({ detail, children }: { detail: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={classes.split}>
      <div className={classes.list}>{children}</div>
      {detail}
    </div>
  );
}

interface Props {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** It takes the focus, and gives it back when it is closed, which Escape does too. */
export function Detail({ title, onClose, children }: Props): ReactNode {
  const panel = useRef<HTMLElement>(null);
  const opener = useRef<Element>(null);
  useEffect(() => {
    if (document.activeElement !== panel.current) opener.current = document.activeElement;
    panel.current?.focus({ preventScroll: true });
  }, [title]);
  const close = () => {
    if (opener.current instanceof HTMLElement) opener.current.focus({ preventScroll: true });
    onClose();
  };
  return (
    <section ref={panel} className={classes.detail} tabIndex={0} aria-label={title} onKeyDown={({ key }) => key === "Escape" && close()}>
      <Group gap="xs">
        <Title order={2} mr="auto">
          {title}
        </Title>
        <CloseButton aria-label="Close the detail" onClick={close} />
      </Group>
      {children}
    </section>
  );
}

/** A key or a value, given as JSON. */
export function Part({ label, json, absent, note }: { label: string; json: string; absent: string; note?: string }): ReactNode {
  const text = json.startsWith('"') ? textOf(json) : pretty(json);
  return (
    <Stack gap={4}>
      <Group gap="xs">
        <Title order={3}>{label}</Title>
        <Text c="dimmed">{note}</Text>
      </Group>
      {json === "null" || text === "" ? <Text c="dimmed">{text === "" ? "Empty" : absent}</Text> : <Code label={label}>{text}</Code>}
    </Stack>
  );
}

/** The keyboard's way to a row's detail. */
export function Opener({ label, onClick, children }: { label: string; onClick: () => void; children: ReactNode }): ReactNode {
  return (
    <button type="button" className={classes.opener} aria-label={label} onClick={onClick}>
      {children}
    </button>
  );
}

const mostShown = 500;

/** JSON on one line of a table. */
export function Cell({ json }: { json: string | undefined }): ReactNode {
  if (json === undefined) return null;
  const text = textOf(json);
  return (
    <span className={json === "null" ? "mono dimmed" : "mono"}>{text.length > mostShown ? `${text.slice(0, mostShown)}…` : text}</span>
  );
}
