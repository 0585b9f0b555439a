import { useGet } from "../../api/queries";
import type { Got } from "../../api/types";
import { href } from "../../app/location";
import { useSession } from "../../app/session";
import { words } from "../../ui/format";

export const subjectRoute = "/api/v1/datasets/schema-registry/{subject}";

export type Subject = Got<typeof subjectRoute>;
export type Version = NonNullable<Subject["versions"]>[number];

export const formats: Record<string, string> = { AVRO: "Avro", PROTOBUF: "Protobuf", JSON: "JSON Schema" };

export const formatName = (format: string): string => formats[format] ?? format;

/** A key's subject has parameters of its own, since a topic's page shows it beside the value's. */
export function paramsOf(subject: string): { version: string; against: string } {
  return subject.endsWith("-key") ? { version: "keyVersion", against: "keyAgainst" } : { version: "version", against: "against" };
}

export function versionLink(subject: string, version: Version["version"]): string {
  return href(["schemas", subject], { [paramsOf(subject).version]: String(version) });
}

/** The registry's own level, which a user with namespaces may not read. */
export function useDefaultLevel(enabled = true): string | undefined {
  const { can } = useSession();
  const { data }: { data?: { compatibilityLevel?: string } } = useGet("/api/proxy-sr/config", undefined, {
    enabled: enabled && can("ShowTopic", "*"),
  });
  return data?.compatibilityLevel;
}

export function levelName(own: string | undefined, fallback: string | undefined): string {
  return own ? words(own) : fallback ? `${words(fallback)} (default)` : "Default";
}
