import { Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import { useParam } from "../../app/location";
import { useSession } from "../../app/session";
import { Code, pretty } from "../../ui/Code";
import { openDialog } from "../../ui/dialogs";
import { Facts } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { Notice } from "../../ui/Status";
import { DeleteVersion } from "./deletions";
import { formatName, levelName, paramsOf, type Subject, subjectRoute, useDefaultLevel, type Version, versionLink } from "./registry";
import { SchemaDiff } from "./SchemaDiff";

/** One version of a subject, or how it differs from another. The choice is in the address. */
export function SubjectVersions({ subject }: { subject: string }): ReactNode {
  return <Loaded query={useGet(subjectRoute, { path: { subject } })}>{(data) => <Versions subject={data} />}</Loaded>;
}

function References({ of }: { of: Version }): ReactNode {
  return itemsOf(of.references).map(({ name, subject, version }) => (
    <Text key={name}>
      <span className="mono">{name}</span> refers to{" "}
      <a href={versionLink(subject, version)}>
        {subject}, version {String(version)}
      </a>
    </Text>
  ));
}

function Versions({ subject }: { subject: Subject }): ReactNode {
  const { can } = useSession();
  const level = useDefaultLevel();
  const [wanted, setWanted] = useParam(paramsOf(subject.name).version);
  const [against, setAgainst] = useParam(paramsOf(subject.name).against);
  const versions = [...itemsOf(subject.versions)].reverse();
  const find = (number: string) => versions.find(({ version }) => String(version) === number);
  const shown = find(wanted) ?? versions[0];
  if (!shown) return null;
  const base = find(against) === shown ? undefined : find(against);
  const missing = [wanted, against].find((number) => number && !find(number));
  const option = (one: Version) => ({
    value: String(one.version),
    label: `Version ${one.version}${one === versions[0] ? " (newest)" : ""}`,
  });
  return (
    <Stack gap="md" flex="none">
      <Facts
        of={[
          ["Format", formatName(shown.format)],
          ["Schema id", String(shown.id)],
          ["Versions", versions.length],
          ["Compatibility", levelName(subject.compatibility, level)],
        ]}
      />
      {missing && <Notice tone="warn">This subject has no version {missing}.</Notice>}
      <Group gap="xs" align="flex-end">
        <NativeSelect
          w={190}
          label="Show"
          data={versions.map(option)}
          value={String(shown.version)}
          onChange={(event) => setWanted(event.target.value)}
        />
        {versions.length > 1 && (
          <NativeSelect
            w={190}
            label="Compare with"
            data={[{ value: "", label: "Nothing" }, ...versions.filter((one) => one !== shown).map(option)]}
            value={base ? against : ""}
            onChange={(event) => setAgainst(event.target.value)}
          />
        )}
        {can("ManageSchemaRegistry") && (
          <Button ml="auto" onClick={() => openDialog(<DeleteVersion subject={subject.name} version={shown.version} />)}>
            Delete version {String(shown.version)}
          </Button>
        )}
      </Group>
      <References of={shown} />
      {base ? (
        <>
          <Text c="dimmed">
            What changes from version {String(base.version)} to version {String(shown.version)}:
          </Text>
          <SchemaDiff before={base} after={shown} />
        </>
      ) : (
        <Code label="Schema">{pretty(shown.schema)}</Code>
      )}
    </Stack>
  );
}
