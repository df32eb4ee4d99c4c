/** The meaning of a colour. Set it as data-tone, and style with --tone, --tone-tint and --tone-fill. */
export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";
