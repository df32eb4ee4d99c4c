// In each list the first match counts, since a user agent also names those that it descends from.
const browsers = { Edge: /Edg\w*\//, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const systems = { Android: /Android/, iOS: /iPhone|iPad/, Windows: /Windows/, macOS: /Macintosh/, Linux: /Linux/ };

/** Returns "Firefox · Linux" for a browser's user agent, and any other's first word. */
export function deviceOf(userAgent: string): string {
  const known = [browsers, systems].flatMap(
    (names) => Object.entries(names).find(([, sign]) => sign.test(userAgent))?.[0] ?? [],
  );
  return known.join(" · ") || userAgent.replace(/\s.*/s, "");
}
