import type { ReactNode } from "react";
import { usePlace } from "../../app/location";
import { GroupList } from "./GroupList";
import { GroupPage } from "./GroupPage";

export default function Consumers(): ReactNode {
  const id = usePlace().steps[1];
  return id === undefined ? <GroupList /> : <GroupPage key={id} id={id} />;
}
