// Readers for a route's validateSearch. Anyone can type a URL, so each drops what does not fit.

export function text(value: unknown): string | undefined {
  // The router reads ?q=7 as a number.
  const scalar = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return scalar && value !== "" ? String(value) : undefined;
}

export function texts(value: unknown): string[] | undefined {
  const all = [value].flat().flatMap((item) => text(item) ?? []);
  return all.length > 0 ? all : undefined;
}

export function oneOf<const T extends string>(value: unknown, choices: readonly T[]): T | undefined {
  return choices.find((choice) => choice === value);
}

export function whole(value: unknown, least = 0): number | undefined {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= least ? value : undefined;
}

export function flag(value: unknown): true | undefined {
  return value === true || undefined;
}

/** Accepts only a path of this site, so that a link cannot send someone elsewhere after they sign in. */
export function localPath(value: unknown): string | undefined {
  return typeof value === "string" && /^\/(?![/\\])[^\\\s]*$/.test(value) ? value : undefined;
}
