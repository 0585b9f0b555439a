import type { Got, Item, Plan } from "../../api/types";
import type { Can } from "../../app/session";

export type Topic = Got<"/api/topics/{topic}">;
export type TopicSummary = Item<"/api/v1/kafka/topics">;
export type TopicPlan = Plan<"delete", "/api/topics/{topic}">;
export type TopicRequest = Item<"/api/v1/topic-requests">;
export type Policy = Got<"/api/v1/kafka/topic/policy/hints">;

type Named = Pick<Topic, "topicName" | "isControlTopic">;

/** isControlTopic is only Kafka's own mark. The server guards these names too (message.IsInternalTopic). */
export function isInternal({ topicName, isControlTopic }: Named): boolean {
  return isControlTopic || /^(__|_confluent|(_schemas|connect-(configs|offsets|status|statuses))$)/.test(topicName);
}

/** `can` for one topic's records and settings, which for an internal topic are an admin's alone. */
export function canOn(topic: Named, can: Can): Can {
  return (permission) => can(permission, topic.topicName) && (!isInternal(topic) || can("ManageKafkaSettings"));
}
