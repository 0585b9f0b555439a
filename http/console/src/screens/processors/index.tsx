import type { ReactNode } from "react";
import { usePlace } from "../../app/location";
import { ProcessorList } from "./ProcessorList";
import { ProcessorPage } from "./ProcessorPage";

export default function Processors(): ReactNode {
  const [, name] = usePlace().steps;
  return name === undefined ? <ProcessorList /> : <ProcessorPage key={name} name={name} />;
}
