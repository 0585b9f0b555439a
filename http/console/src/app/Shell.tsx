import { Button, Kbd, NativeSelect } from "@mantine/core";
import { useHotkeys, useOs } from "@mantine/hooks";
import { SearchIcon, SearchX } from "lucide-react";
import { lazy, type ReactNode, Suspense, useRef, useState } from "react";
import { DialogHost } from "../ui/dialogs";
import { Page } from "../ui/Page";
import { Empty, Loading } from "../ui/states";
import { Account } from "./Account";
import { Boundary } from "./Boundary";
import { Banners, Liveness } from "./Liveness";
import { href, navigate, usePath } from "./location";
import logo from "./logo.svg";
import { screensFor } from "./screens";
import { useSession } from "./session";
import classes from "./Shell.module.css";

const Jump = lazy(() => import("./Jump"));

export function Shell({ environments, locked }: { environments: string[]; locked: boolean }): ReactNode {
  const { environment, steps } = usePath();
  const screens = screensFor(useSession().can);
  const current = screens.find(({ id }) => id === (steps[0] ?? ""));
  const main = useRef<HTMLElement>(null);
  const [jumping, setJumping] = useState(false);
  useHotkeys([["mod+K", () => setJumping(!locked)]], [], true);
  useHotkeys([["/", () => setJumping(!locked)]]);
  const shortcut = useOs() === "macos" ? "⌘ K" : "Ctrl K";

  return (
    <div className={classes.shell}>
      <aside className={classes.side}>
        <Button className={classes.skip} onClick={() => main.current?.focus()}>
          Skip to content
        </Button>
        <a className={classes.brand} href={href([])}>
          <img src={logo} alt="" width={22} />
          Loupe
        </a>
        <NativeSelect
          aria-label="Environment"
          data={environments}
          value={environment}
          onChange={(event) => navigate(href(steps.slice(0, 1), {}, event.target.value))}
        />
        <button type="button" className={classes.link} onClick={() => setJumping(true)}>
          <SearchIcon size={16} aria-hidden />
          Jump to…
          <Kbd ml="auto" fz={10} aria-hidden>
            {shortcut}
          </Kbd>
        </button>
        <nav aria-label="Screens">
          {screens.map(({ id, label, icon: Icon }) => (
            <a key={id} className={classes.link} href={href(id ? [id] : [])} aria-current={id === current?.id ? "page" : undefined}>
              <Icon size={16} aria-hidden />
              {label}
            </a>
          ))}
        </nav>
        <div className={classes.foot}>
          <Liveness />
          <Account className={classes.link} />
        </div>
      </aside>
      <main ref={main} className={classes.main} tabIndex={-1}>
        <Banners />
        <Boundary key={`${environment}/${steps[0]}`}>
          <Suspense
            fallback={
              <div className={classes.waiting}>
                <Loading />
              </div>
            }
          >
            {current ? <current.View /> : <Missing />}
          </Suspense>
        </Boundary>
      </main>
      <DialogHost />
      <Boundary>
        <Suspense>{jumping && !locked && <Jump environments={environments} onClose={() => setJumping(false)} />}</Suspense>
      </Boundary>
    </div>
  );
}

function Missing(): ReactNode {
  return (
    <Page title="Not found">
      <Empty title="There is no such screen" icon={SearchX} action={<a href={href([])}>Go to the overview</a>}>
        The address may be mistyped, or your groups may not open it.
      </Empty>
    </Page>
  );
}
