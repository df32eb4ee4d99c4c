import { useNavigate } from "@tanstack/react-router";
import { Languages, type LucideIcon, Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { chooseLanguage, type Language, languages } from "@/i18n";
import { toastError } from "@/ui/Toast";
import { useDestinations } from "./destinations";
import { chooseTheme, themes } from "./theme";

export interface Command {
  label: string;
  note?: string;
  icon: LucideIcon;
  run: () => void;
}

/** Returns what the command palette offers for a query. */
export function useCommands(query: string): Command[] {
  const { t } = useTranslation("app");
  const navigate = useNavigate();
  const commands: Command[] = [
    { label: t("newRun"), icon: Plus, run: () => void navigate({ to: "/runs/new" }) },
    ...useDestinations()
      .flatMap((group) => group.pages)
      .map(({ to, name, icon }) => ({ label: t(`pages.${name}`), icon, run: () => void navigate({ to }) })),
    ...themes.map(({ value, icon }) => ({ label: t(`useTheme.${value}`), icon, run: () => chooseTheme(value) })),
    ...Object.entries(languages).map(([language, { name }]) => ({
      label: name,
      note: t("language"),
      icon: Languages,
      run: () => void chooseLanguage(language as Language).catch(toastError),
    })),
  ];
  return commands.filter(({ label, note = "" }) => `${label} ${note}`.toLowerCase().includes(query.toLowerCase()));
}
