import { Group, MultiSelect, NativeSelect, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries";
import { itemsOf } from "../../api/types";
import type { Form } from "../../ui/form";
import { words } from "../../ui/format";
import { type Setting, severities } from "./model";
import { tidySpan } from "./spans";

/** What a setting and a condition both have. */
export interface Choices {
  hold: string;
  severity: string;
  channels: string[];
}

export function choicesOf(rule?: Pick<Setting, "hold" | "severity" | "channels">): Choices {
  return { hold: tidySpan(rule?.hold ?? ""), severity: rule?.severity ?? "", channels: itemsOf(rule?.channels).map(({ id }) => id) };
}

/** A blank hold is sent as zero, since one that is left out stays as it was. */
export function bodyOf({ hold, severity, channels }: Choices): Choices {
  return { hold: hold.trim() || "0s", severity, channels };
}

export const choiceRefusals = { channels: /alert channel/, hold: /hold time/ };

interface Props {
  form: Pick<Form<Choices>, "text" | "value">;
  /** The setting, if these are a condition's choices. */
  under?: Setting;
  /** False for a rule whose alerts are never open. */
  holds?: boolean;
}

export function RuleFields({ form, under, holds = true }: Props): ReactNode {
  const { data, error } = useGet("/api/v1/alert/channels");
  const inherited = choicesOf(under);
  const also = itemsOf(under?.channels).map(({ name }) => name);
  return (
    <>
      <MultiSelect
        label="Channels"
        description={
          also.length > 0 ? `Every rule of this kind also goes to ${also.join(", ")}.` : "With none, its alerts are only listed here."
        }
        searchable
        nothingFoundMessage={error ? "The channels could not be loaded" : "No channels"}
        data={itemsOf(data).map(({ id, name }) => ({ value: id, label: name }))}
        {...form.value("channels")}
      />
      <Group grow align="start">
        <NativeSelect
          label="Severity"
          description="Of the alerts that it raises."
          data={[
            { value: "", label: inherited.severity ? `Default (${inherited.severity.toLowerCase()})` : "Default" },
            ...severities.map((value) => ({ value, label: words(value) })),
          ]}
          {...form.text("severity")}
        />
        {holds && (
          <TextInput
            label="Hold"
            description="How long trouble must last, as in 2m."
            placeholder={inherited.hold || "None"}
            {...form.text("hold")}
          />
        )}
      </Group>
    </>
  );
}
