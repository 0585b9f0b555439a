import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useSweeps } from "../../api/feed";
import { useApi } from "../../api/queries";
import { type Point, totalRates } from "../../api/readings";
import { links } from "../../app/links";
import { useSession } from "../../app/session";
import { Chart } from "../../ui/Chart";
import { joined, lastSeconds } from "../consumers/history";
import type { Topic } from "./facts";
import { rateText } from "./Figures";
import classes from "./overview.module.css";

const mostHistories = 24; // each is a request, so a larger cluster's chart begins when the console opens
const busiestShown = 6;

/** The total rate: by the minute from the topics' histories, and then sweep by sweep. */
function useTotal(topics: readonly Topic[]): Point[] {
  const api = useApi();
  const [live, setLive] = useState(totalRates(api.environment));
  useSweeps(() => setLive(totalRates(api.environment)));
  const names = topics.length > mostHistories ? [] : topics.map(({ topicName }) => topicName);
  // Not useLoad, which would read it all again at each sweep.
  const { data } = useQuery({
    queryKey: [api.environment, "total rate"],
    enabled: useSession().can("ViewKafkaConsumers") && names.length > 0,
    async queryFn({ signal }) {
      const histories = await Promise.all(
        names.map((topic) => api.get("/api/v1/samples", { query: { topic, ...lastSeconds(900) }, signal })),
      );
      const sums = new Map<number, number>();
      for (const { time, value } of histories.flatMap(({ rate }) => rate ?? []))
        sums.set(Number(time), (sums.get(Number(time)) ?? 0) + value);
      return [...sums].map(([time, value]) => ({ time, value })).sort((a, b) => a.time - b.time);
    },
  });
  const since = (live.at(-1)?.time ?? 0) - 16 * 60_000;
  return joined(
    data?.filter(({ time }) => time > since),
    60,
    live,
  );
}

export function Throughput({ topics }: { topics: readonly Topic[] }): ReactNode {
  const points = useTotal(topics);
  const busiest = topics
    .flatMap(({ topicName, rate }) => (rate ? { topicName, rate } : []))
    .sort((a, b) => b.rate - a.rate)
    .slice(0, busiestShown);
  return (
    <div className={classes.throughput}>
      <Chart
        label="Total throughput"
        lines={[{ name: "Records a second", points }]}
        format={(rate) => rateText(Number(rate))}
        height={168}
      />
      <div className={classes.busiest}>
        <span className="dimmed">Busiest topics</span>
        {busiest.length === 0 && <p className="dimmed">No records were seen to arrive in the last sweep.</p>}
        <ol aria-label="Busiest topics">
          {busiest.map(({ topicName, rate }) => (
            <li key={topicName} style={{ backgroundSize: `${(100 * rate) / busiest[0]!.rate}% 100%` }}>
              <a href={links.topic(topicName)} title={topicName}>
                {topicName}
              </a>
              <span>{rateText(rate)}/s</span>
            </li>
          ))}
        </ol>
      </div>
    </div>
  );
}
