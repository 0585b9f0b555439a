import { Group, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { type ReactNode, useId } from "react";
import { usePath } from "../app/location";
import classes from "./Page.module.css";

export interface Tab {
  label: ReactNode;
  href: string;
  current: boolean;
}

interface PageProps {
  title: string;
  parent?: { label: string; href: string };
  /** Beside the title, such as a status. */
  badges?: ReactNode;
  actions?: ReactNode;
  tabs?: Tab[];
  children: ReactNode;
}

/** A view. Its body is a column that scrolls, in which a DataTable takes the height that is left. */
export function Page({ title, parent, badges, actions, tabs, children }: PageProps): ReactNode {
  useDocumentTitle(`${title} · ${usePath().environment} · Loupe`);
  return (
    <>
      <header className={classes.header}>
        <Group gap="xs" mih={30}>
          {parent && (
            <a className={classes.parent} href={parent.href}>
              {parent.label}
            </a>
          )}
          <Title order={1} className={classes.title}>
            {title}
          </Title>
          {badges}
          <Group gap="xs" ml="auto">
            {actions}
          </Group>
        </Group>
        {tabs && (
          <nav className={classes.tabs} aria-label={`Parts of ${title}`}>
            {tabs.map((tab) => (
              <a key={tab.href} className={classes.tab} href={tab.href} aria-current={tab.current ? "page" : undefined}>
                {tab.label}
              </a>
            ))}
          </nav>
        )}
      </header>
      <div className={classes.body} tabIndex={0} role="region" aria-label={title}>
        {children}
      </div>
    </>
  );
}

/** A titled part of a view. */
export function Section({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section className={classes.section} aria-labelledby={id}>
      <Group justify="space-between" gap="xs" mih={30}>
        <Title order={2} id={id}>
          {title}
        </Title>
        <Group gap="xs">{actions}</Group>
      </Group>
      {children}
    </section>
  );
}

/** Figures or properties side by side, each under its label. */
export function Facts({ of }: { of: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className={classes.facts}>
      {of.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
