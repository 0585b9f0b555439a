import { NativeSelect, SimpleGrid } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useLoad } from "../../api/queries";
import { lagKey } from "../../api/readings";
import { useParam } from "../../app/location";
import { Chart, lineTones } from "../../ui/Chart";
import { count, duration } from "../../ui/format";
import { Section } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { type GroupDetail, worstFirst } from "./groups";
import { joined, lastSeconds, stepNote, useTrails } from "./history";
import { useRange } from "./Range";

/** A line for each of a group's topics; or, if there are too many for that, for the one that is chosen. */
export function LagCharts({ group }: { group: GroupDetail }): ReactNode {
  const all = (group.topics ?? []).map(({ topic }) => topic);
  const [worst] = useState(() => (group.topics ?? []).toSorted(worstFirst)[0]?.topic);
  const [wanted, choose] = useParam("topic", worst);
  const chosen = all.includes(wanted) ? wanted : (all[0] ?? "");
  const tooMany = all.length > lineTones.length;
  const topics = tooMany ? [chosen] : all;
  const { seconds, control } = useRange();
  const query = useLoad(
    "/api/v1/samples",
    { group: group.id, topics, seconds },
    (api, signal) =>
      Promise.all(
        topics.map(async (topic) => ({
          topic,
          ...(await api.get("/api/v1/samples", { query: { topic, group: group.id, ...lastSeconds(seconds) }, signal })),
        })),
      ),
    { keepPrevious: true },
  );
  const live = {
    lag: useTrails(({ lags }) => topics.map((topic) => [topic, lags.get(lagKey(group.id, topic))?.lag])),
    lagSeconds: useTrails(({ lags }) => topics.map((topic) => [topic, lags.get(lagKey(group.id, topic))?.lagSeconds])),
  };
  const picker = tooMany && <NativeSelect aria-label="Topic" data={all} value={chosen} onChange={(event) => choose(event.target.value)} />;
  return (
    <Loaded query={query}>
      {(histories) => {
        const note = stepNote("Peak", histories[0]?.stepSeconds);
        const lines = (metric: keyof typeof live) =>
          histories.map((one) => ({ name: one.topic, points: joined(one[metric], one.stepSeconds, live[metric].get(one.topic) ?? []) }));
        return (
          <SimpleGrid cols={{ base: 1, md: 2 }} flex="none">
            <Section title="Lag in records" actions={picker}>
              <Chart label="Lag in records" lines={lines("lag")} format={count} note={note} />
            </Section>
            <Section title="Lag in seconds" actions={control}>
              <Chart
                label="Lag in seconds"
                lines={lines("lagSeconds")}
                format={(value) => duration(Number(value))}
                scale="seconds"
                note={note}
              />
            </Section>
          </SimpleGrid>
        );
      }}
    </Loaded>
  );
}
