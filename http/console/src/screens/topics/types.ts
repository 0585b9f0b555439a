import type { Got, Item, Plan } from "../../api/types";
import type { Can } from "../../app/session";

export type Topic = Got<"/api/topics/{topic}">;
export type TopicSummary = Item<"/api/v1/kafka/topics">;
export type TopicPlan = Plan<"delete", "/api/topics/{topic}">;
export type TopicRequest = Item<"/api/v1/topic-requests">;
export type Policy = Got<"/api/v1/kafka/topic/policy/hints">;

/** `can` for one topic's records and settings, which for an internal topic are an admin's alone. */
export function canOn(topic: Pick<Topic, "topicName" | "isInternal">, can: Can): Can {
  return (permission) => can(permission, topic.topicName) && (!topic.isInternal || can("ManageKafkaSettings"));
}
