import { Button, Center, Divider, Group, Paper, PasswordInput, Stack, Text, TextInput, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { loginNeeded, server } from "../api/client";
import { queries, useGet } from "../api/queries";
import { useForm } from "../ui/form";
import { Notice } from "../ui/Status";
import logo from "./logo.svg";

const longestReturn = 2000; // the server keeps it in a cookie during single sign-on

/** formerUser is whoever's login has just ended in this page. */
export function Login({ formerUser }: { formerUser?: string }): ReactNode {
  const { ldap, oidc } = useGet("/api/v1/login/methods").data ?? {};
  const form = useForm({ user: formerUser ?? "", password: "" });
  const logIn = async (body: typeof form.values) => {
    await server.post("/api/login", { query: { cookie: true }, body });
    if (formerUser !== undefined && (await server.get("/api/auth")).user !== formerUser) {
      window.location.reload(); // nothing that the last user loaded may stay
      return;
    }
    await queries.refetchQueries({ type: "active" });
    loginNeeded.set(false);
  };
  const { pathname, hash } = window.location;
  const here = pathname.length + hash.length <= longestReturn ? pathname + hash : pathname;
  return (
    <Center component="main" mih="100dvh" bg="var(--ground)" p="md">
      <Paper
        component="form"
        withBorder
        w={340}
        p="xl"
        onSubmit={(event) => {
          event.preventDefault();
          void form.submit(logIn);
        }}
      >
        <Stack>
          <Group gap="xs">
            <img src={logo} alt="" width={26} />
            <Title order={1}>Log in to Loupe</Title>
          </Group>
          {formerUser !== undefined && <Text c="dimmed">Your login has ended. Log in again to go on where you were.</Text>}
          {ldap?.reachable === false && <Notice tone="warn">The directory cannot be reached. Local users can still log in.</Notice>}
          <TextInput label="User" autoComplete="username" autoCapitalize="none" autoFocus={!formerUser} {...form.text("user")} />
          <PasswordInput label="Password" autoComplete="current-password" autoFocus={Boolean(formerUser)} {...form.text("password")} />
          {form.problem && <Notice tone="bad">{form.problem}</Notice>}
          <Button type="submit" variant="filled" loading={form.busy}>
            Log in
          </Button>
          {oidc && (
            <>
              <Divider label="or" />
              <Button component="a" href={`${oidc.url}?next=${encodeURIComponent(here)}`}>
                {oidc.label}
              </Button>
            </>
          )}
        </Stack>
      </Paper>
    </Center>
  );
}
