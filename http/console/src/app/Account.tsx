import { type MantineColorScheme, Menu, PasswordInput, Text, useMantineColorScheme } from "@mantine/core";
import { Check, CircleUser } from "lucide-react";
import type { ReactNode } from "react";
import { server } from "../api/client";
import { useAction } from "../ui/action";
import { FormDialog, openDialog } from "../ui/dialogs";
import { useForm } from "../ui/form";
import { useSession } from "./session";

const schemes: [MantineColorScheme, string][] = [
  ["auto", "As the system"],
  ["light", "Light"],
  ["dark", "Dark"],
];

export async function logOut(): Promise<void> {
  await server.post("/api/v1/logout");
  window.location.reload(); // so that nothing of this user's stays in memory
}

export function Account({ className }: { className?: string }): ReactNode {
  const { user } = useSession();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const leave = useAction(logOut);
  return (
    <Menu position="top-start" width={176} withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <button type="button" className={className} aria-label={`Account: ${user}`}>
          <CircleUser size={16} aria-hidden />
          <Text span truncate maw={130} inherit>
            {user}
          </Text>
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Theme</Menu.Label>
        {schemes.map(([scheme, label]) => (
          <Menu.Item
            key={scheme}
            rightSection={scheme === colorScheme && <Check size={14} aria-label="chosen" />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item onClick={() => openDialog(<OwnPassword name={user} />)}>Change password</Menu.Item>
        <Menu.Item onClick={() => leave.act()}>Log out</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

function OwnPassword({ name }: { name: string }): ReactNode {
  const form = useForm({ current: "", value: "" }, { current: /current/i, value: /password needs/i });
  return (
    <FormDialog
      title="Change your password"
      verb="Change password"
      form={form}
      onSubmit={(body) => server.put("/api/v1/user/{name}/password", { path: { name }, body })}
    >
      <PasswordInput data-autofocus label="Current password" autoComplete="current-password" {...form.text("current")} />
      <PasswordInput
        label="New password"
        description="Your logins end, here and elsewhere."
        autoComplete="new-password"
        {...form.text("value")}
      />
    </FormDialog>
  );
}
