import type { ReactNode } from "react";
import { useLoad } from "../../api/queries";
import { useSession } from "../../app/session";
import { Chart } from "../../ui/Chart";
import { count } from "../../ui/format";
import { Section } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { joined, lastSeconds, stepNote, useTrails } from "./history";
import { useRange } from "./Range";

/** A topic's records a second, in a section with its own heading. */
export function RateChart({ topic }: { topic: string }): ReactNode {
  const { can } = useSession();
  return can("ViewKafkaConsumers", topic) && <Rate key={topic} topic={topic} />;
}

function Rate({ topic }: { topic: string }): ReactNode {
  const { seconds, control } = useRange();
  const query = useLoad(
    "/api/v1/samples",
    { topic, seconds },
    (api, signal) => api.get("/api/v1/samples", { query: { topic, ...lastSeconds(seconds) }, signal }),
    { keepPrevious: true },
  );
  const live = useTrails(({ rates }) => [[topic, rates.get(topic)]]).get(topic) ?? [];
  return (
    <Section title="Throughput" actions={control}>
      <Loaded query={query}>
        {({ rate, stepSeconds }) => (
          <Chart
            label={`Throughput of ${topic}`}
            lines={[{ name: "Records a second", points: joined(rate, stepSeconds, live) }]}
            format={count}
            height={150}
            note={stepNote("Mean", stepSeconds)}
          />
        )}
      </Loaded>
    </Section>
  );
}
