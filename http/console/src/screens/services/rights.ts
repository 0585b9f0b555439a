import { useSession } from "../../app/session";

/** Changes that reach every topic. Those to what Loupe expects of the cluster are allowed in a read-only environment too. */
export function useClusterRights(): { configures: boolean; expects: boolean } {
  const { can, holds } = useSession();
  const seesAll = can("ShowTopic", "*");
  return { configures: seesAll && can("ManageKafkaSettings"), expects: seesAll && holds("ManageKafkaSettings") };
}
