import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Int } from "../../api/json";
import { useApi } from "../../api/queries";
import { href, navigate, setParams, usePlace } from "../../app/location";
import { Code, pretty } from "../../ui/Code";
import { ConfirmDialog } from "../../ui/dialogs";
import { plural } from "../../ui/format";
import { paramsOf } from "./registry";

const versionsRoute = "/api/proxy-sr/subjects/{subject}/versions";

export function DeleteSubject({ subject }: { subject: string }): ReactNode {
  const api = useApi();
  const losses = async () => {
    const versions = (await api.get(versionsRoute, { path: { subject } })) as number[];
    return (
      <Text>
        This deletes {plural(versions.length, "version")} ({versions.join(", ")}) and the subject's compatibility level. Producers that look
        their schema up in it will fail. The registry keeps the schemas by id, so records stay readable.
      </Text>
    );
  };
  const remove = async () => {
    await api.delete("/api/proxy-sr/subjects/{subject}", { path: { subject } });
    navigate(href(["schemas"]));
    return `Deleted ${subject}.`;
  };
  return <ConfirmDialog title={`Delete ${subject}`} name={subject} verb="Delete subject" dryRun={losses} onConfirm={remove} />;
}

export function DeleteVersion({ subject, version }: { subject: string; version: Int }): ReactNode {
  const api = useApi();
  const onOwnPage = usePlace().steps[0] === "schemas";
  const path = { subject, version };
  const others = async () => ((await api.get(versionsRoute, { path })) as Int[]).filter((one) => one !== version);
  const losses = async () => {
    const { schema } = (await api.get(`${versionsRoute}/{version}`, { path })) as { schema: string };
    const newest = (await others()).at(-1);
    return (
      <>
        <Text>
          {newest === undefined ? "This is the only version, so the subject goes too." : `Version ${newest} will be the newest.`} The
          registry keeps this schema by its id, so records stay readable.
        </Text>
        <Code label="Schema to delete" maxHeight={260}>
          {pretty(schema)}
        </Code>
      </>
    );
  };
  const remove = async () => {
    const isLast = (await others()).length === 0;
    await api.delete(`${versionsRoute}/{version}`, { path });
    if (isLast && onOwnPage) navigate(href(["schemas"]));
    else setParams({ [paramsOf(subject).version]: undefined, [paramsOf(subject).against]: undefined });
    return `Deleted version ${version} of ${subject}.`;
  };
  return (
    <ConfirmDialog
      title={`Delete version ${version} of ${subject}`}
      name={subject}
      verb="Delete version"
      dryRun={losses}
      onConfirm={remove}
    />
  );
}
