import { Fragment, type ReactNode } from "react";

/** Links with commas between them. */
export function LinkList({ of }: { of: { label: string; href: string }[] }): ReactNode {
  return of.map(({ label, href }, at) => (
    <Fragment key={href}>
      {at > 0 && ", "}
      <a href={href}>{label}</a>
    </Fragment>
  ));
}
