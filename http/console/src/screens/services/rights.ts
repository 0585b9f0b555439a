import { useSession } from "../../app/session";

/** Whether the user may make changes that reach every topic: to brokers' configs, the known brokers and the cluster's id. */
export function useManagesCluster(): boolean {
  const { can } = useSession();
  return can("ManageKafkaSettings") && can("ShowTopic", "*");
}
