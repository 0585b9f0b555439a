import { Button } from "@mantine/core";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { Api, loginNeeded } from "../api/client";
import { useFeed } from "../api/feed";
import { ApiContext, useGet } from "../api/queries";
import { useStore } from "../api/store";
import { itemsOf } from "../api/types";
import { Empty, Failed, Loading } from "../ui/states";
import { logOut } from "./Account";
import { href, navigate, usePath } from "./location";
import { Login } from "./Login";
import { SessionContext, sessionOf } from "./session";
import { Shell } from "./Shell";

/** Chooses the environment, and asks for a login when there is none. */
export function App(): ReactNode {
  const place = usePath();
  const locked = useStore(loginNeeded);
  const environments = useGet("/api/v1/environments");
  const names = itemsOf(environments.data).map(({ name }) => name);
  const first = names[0];
  const api = useMemo(() => new Api(place.environment), [place.environment]);
  const [user, setUser] = useState<string>();
  useEffect(() => {
    if (place.environment === "" && first !== undefined) navigate(href([], {}, first), { replace: true });
  }, [place.environment, first]);

  let content: ReactNode;
  if (environments.data === undefined) {
    content = environments.error ? <Failed error={environments.error} retry={() => void environments.refetch()} /> : <Loading />;
  } else if (names.includes(place.environment)) {
    content = (
      <ApiContext value={api}>
        <Environment api={api} names={names} locked={locked} onUser={setUser} />
      </ApiContext>
    );
  } else if (first === undefined || place.environment !== "") {
    content = (
      <Empty
        title="No such environment"
        action={
          first === undefined ? <Button onClick={() => void logOut()}>Log out</Button> : <a href={href([], {}, first)}>Go to {first}</a>
        }
      >
        It does not exist, or none of your groups reaches it.
      </Empty>
    );
  }
  // The view stays mounted behind an expired login, so that nothing typed is lost.
  return (
    <>
      {locked && <Login formerUser={user} />}
      <div hidden={locked}>{content}</div>
    </>
  );
}

function Environment({
  api,
  names,
  locked,
  onUser,
}: {
  api: Api;
  names: string[];
  locked: boolean;
  onUser: (user: string) => void;
}): ReactNode {
  const auth = useGet("/api/auth");
  const config = useGet("/api/config");
  const readOnly = config.data?.["loupe.readOnly"];
  const session = useMemo(() => (auth.data && readOnly !== undefined ? sessionOf(auth.data, readOnly) : undefined), [auth.data, readOnly]);
  useFeed(api, !locked && session !== undefined, session?.can("ViewAuditLogs") ?? false);
  useEffect(() => session && onUser(session.user), [session, onUser]);
  const failed = [auth, config].find(({ error }) => error);
  if (!session) return failed ? <Failed error={failed.error} retry={() => void failed.refetch()} /> : <Loading />;
  return (
    <SessionContext value={session}>
      <Shell environments={names} locked={locked} />
    </SessionContext>
  );
}
