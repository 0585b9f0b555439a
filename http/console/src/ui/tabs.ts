import type { ReactNode } from "react";
import { href, usePlace } from "../app/location";
import type { Tab } from "./Page";

export interface View {
  /** Its step in the address. */
  id: string;
  label: ReactNode;
  view: ReactNode;
  /** False leaves the tab out, as for a user who may not see it. */
  shown?: boolean;
}

/** A page's tabs, and the view of the one whose id follows `base` in the address; by default the first. */
export function useTabs(base: string[], views: View[]): { tabs: Tab[]; view: ReactNode } {
  const wanted = usePlace().steps[base.length];
  const shown = views.filter((view) => view.shown !== false);
  const current = shown.find((view) => view.id === wanted) ?? shown[0];
  return { tabs: shown.map((one) => ({ label: one.label, href: href([...base, one.id]), current: one === current })), view: current?.view };
}
