import type { ReactNode } from "react";
import { usePlace } from "../../app/location";
import { SubjectList } from "./SubjectList";
import { SubjectPage } from "./SubjectPage";

export default function Schemas(): ReactNode {
  const subject = usePlace().steps[1];
  return subject === undefined ? <SubjectList /> : <SubjectPage key={subject} subject={subject} />;
}
