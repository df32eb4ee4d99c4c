import { Monitor, Moon, Sun } from "lucide-react";
import { createStore } from "@/lib/store";

export const themes = [
  { value: "system", icon: Monitor },
  { value: "light", icon: Sun },
  { value: "dark", icon: Moon },
] as const;

export type Theme = (typeof themes)[number]["value"];

// public/theme.js has applied the saved one.
const current = createStore<Theme>(
  themes.find(({ value }) => value === document.documentElement.dataset.theme)?.value ?? "system",
);

export const useTheme = current.useValue;

/** Switches the theme, and remembers it in this browser. */
export function chooseTheme(theme: Theme) {
  localStorage.setItem("inquest.theme", theme);
  document.documentElement.dataset.theme = theme;
  current.set(theme);
}
