import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { stringify } from "../../api/json";
import { useApi, useGet } from "../../api/queries";
import { useSession } from "../../app/session";
import { Changes } from "../../ui/Changes";
import { Code } from "../../ui/Code";
import { CodeInput } from "../../ui/CodeInput";
import { openDialog } from "../../ui/dialogs";
import { useForm } from "../../ui/form";
import { Section } from "../../ui/Page";
import { ReviewDialog } from "../../ui/ReviewDialog";
import { Loaded } from "../../ui/states";
import { aboutConfig, type At, type Config, configIn, type ConfigPlan, ordered } from "./connect";

const route = "/api/proxy-connect/{cluster}/connectors/{connector}/config";

export function ConnectorConfig({ at }: { at: At }): ReactNode {
  const { can } = useSession();
  return (
    <Loaded query={useGet(route, { path: at })}>
      {(config) => {
        const text = stringify(ordered(config), 2);
        const edit = (
          <Button variant="filled" onClick={() => openDialog(<EditConfig at={at} text={text} />)}>
            Edit config
          </Button>
        );
        return (
          <Section title="Config, with secrets masked" actions={can("ManageConnectors", at.cluster) && edit}>
            <Code label="Config">{text}</Code>
          </Section>
        );
      }}
    </Loaded>
  );
}

function EditConfig({ at, text }: { at: At; text: string }): ReactNode {
  const api = useApi();
  const form = useForm({ config: text }, { config: aboutConfig });
  const review = async (values: typeof form.values) => {
    const body = configIn(values);
    // Read again, to show anybody else's change that this would undo.
    const stored = (await api.get(route, { path: at })) as Config;
    const { keys } = (await api.put(route, { path: at, query: { dryRun: true }, body })) as ConfigPlan;
    const changed = (config: Config) => Object.fromEntries((keys ?? []).map((key) => [key, config[key]]));
    return <Changes before={changed(stored)} after={changed(body)} />;
  };
  const save = async (values: typeof form.values) => {
    await api.put(route, { path: at, body: configIn(values) });
    return `Saved the config of ${at.connector}.`;
  };
  return (
    <ReviewDialog wide title={`Edit ${at.connector}`} verb="Save" form={form} review={review} onSubmit={save}>
      <CodeInput
        data-autofocus
        label="Config"
        description="Leave a value with ******** as it is to keep its secret. Saving a change restarts the connector."
        {...form.text("config")}
      />
    </ReviewDialog>
  );
}
