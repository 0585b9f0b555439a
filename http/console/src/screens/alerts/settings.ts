import type { UseQueryResult } from "@tanstack/react-query";
import { useLoad } from "../../api/queries";
import { useSession } from "../../app/session";
import type { Setting } from "./model";

const licenceId = 1; // it is there for Lenses' clients, and never fires

// Listing the settings takes ManageAlertRules, so anyone else reads them one by one.
const ids = [...Array.from({ length: 15 }, (_, n) => 1000 + n), 2000, 3000, 4000, 4001, 4002, 5000, 6000, 7000, 7001, 9000];

/** Every setting, in order of id. */
export function useSettings(): UseQueryResult<Setting[]> {
  const mayList = useSession().can("ManageAlertRules");
  return useLoad("/api/v1/alert/settings", { mayList }, async (api, signal) => {
    if (!mayList) return Promise.all(ids.map((id) => api.get("/api/v1/alert/settings/{id}", { path: { id }, signal })));
    const { categories } = await api.get("/api/v1/alert/settings", { signal });
    return Object.values(categories ?? {})
      .flatMap((settings) => settings ?? [])
      .filter(({ id }) => id !== licenceId)
      .sort((a, b) => (a.id < b.id ? -1 : 1));
  });
}
