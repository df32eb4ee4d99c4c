import type { ProfileFields, Protocol, ProtocolParameter, ProviderCredential } from "@/api/schema";

export type ParameterName = ProtocolParameter["name"];

/** A profile as it is typed. */
export type Draft = Record<"name" | "protocol" | "model" | "credential" | "base_url" | ParameterName, string>;

export function draftOf(profile: ProfileFields): Draft {
  const [protocol = "", ...model] = profile.model.split("/");
  const typed = (value: string | number | undefined) => String(value ?? "");
  return {
    name: profile.name,
    protocol,
    model: model.join("/"),
    credential: typed(profile.credential),
    base_url: typed(profile.base_url),
    temperature: typed(profile.temperature),
    top_p: typed(profile.top_p),
    max_output_tokens: typed(profile.max_output_tokens),
    output_limit_field: typed(profile.output_limit_field),
    reasoning_effort: typed(profile.reasoning_effort),
    service_tier: typed(profile.service_tier),
    extra: profile.extra ? JSON.stringify(profile.extra, null, 2) : "",
  };
}

/** Returns the credential that a protocol most likely goes with: the one for its maker's endpoint. */
export function usualCredential(protocol: Protocol, credentials: ProviderCredential[]) {
  const usual = credentials.find(
    ({ kind, base_url }) => kind === protocol.credential_kind && base_url === protocol.base_url,
  );
  return usual?.name ?? "";
}

/** Returns a new profile for a credential, if one is given. A key for no maker's endpoint is for a compatible server. */
export function newProfile(
  protocols: Protocol[],
  credentials: ProviderCredential[],
  credentialName?: string,
): ProfileFields {
  const credential = credentials.find(({ name }) => name === credentialName) ?? credentials[0];
  const fitting = protocols.filter((protocol) => !credential || protocol.credential_kind === credential.kind);
  const protocol =
    fitting.find(({ base_url }) => !credential || base_url === credential.base_url) ??
    fitting.find(({ needs_base_url }) => needs_base_url) ??
    fitting[0];
  return { name: "", model: `${protocol?.name}/`, credential: credential?.name };
}

/** Returns the object that a text holds, or undefined if it holds anything else. */
export function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the request, with only what the protocol can send. */
export function fieldsOf(draft: Draft, protocol: Protocol): ProfileFields {
  const read = { number: Number, integer: Number, word: String, object: parseObject };
  const parameters = protocol.parameters
    .filter(({ name }) => draft[name].trim() !== "")
    .map(({ name, type }) => [name, read[type](draft[name].trim())]);
  return {
    name: draft.name.trim(),
    model: `${protocol.name}/${draft.model.trim()}`,
    credential: (protocol.credential_kind && draft.credential) || undefined,
    base_url: (protocol.takes_base_url && draft.base_url.trim()) || undefined,
    ...(Object.fromEntries(parameters) as Partial<ProfileFields>),
  };
}
