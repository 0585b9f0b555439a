import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { reasonOf } from "../api/client";
import { refreshFor } from "../api/refresh";

/** Tells the user that their change is made, and shows it even if there is no feed. */
export function announce(message: string | void): void {
  if (message) notifications.show({ message, color: "green", role: "status" });
  refreshFor();
}

/** For a button that acts at once, with no dialog. `run` returns the sentence for its success. */
export function useAction<T = void>(run: (input: T) => Promise<string | void>): { act: (input: T) => void; busy: boolean } {
  const { mutate, isPending } = useMutation({
    mutationFn: run,
    networkMode: "always",
    onSuccess: announce,
    onError: (error) => notifications.show({ message: reasonOf(error), color: "red", autoClose: false }),
  });
  return { act: mutate, busy: isPending };
}
