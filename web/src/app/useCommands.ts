import { useNavigate } from "@tanstack/react-router";
import { Boxes, Languages, type LucideIcon, Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { chooseLanguage, type Language, languages } from "@/i18n";
import { useDebounced } from "@/lib/useDebounced";
import { statuses, statusOf } from "@/ui/RunStatus";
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
  const search = useDebounced(query, 150);
  const scenarios = api.useQuery("get", "/api/v1/scenarios").data?.scenarios;
  const runs = api.useQuery(
    "get",
    "/api/v1/runs",
    { params: { query: { search, limit: 6 } } },
    { enabled: search !== "" },
  ).data?.runs;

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
  const scenarioCommands = (query ? (scenarios ?? []) : []).map(({ name }) => ({
    label: name,
    note: t("pages.scenarios"),
    icon: Boxes,
    run: () => void navigate({ to: "/scenarios/$name", params: { name } }),
  }));
  const runCommands = (query && search === query ? (runs ?? []) : []).map((run) => ({
    label: run.label,
    note: `${run.scenario} · ${run.run_id}`,
    icon: statuses[statusOf(run)].icon,
    run: () => void navigate({ to: "/runs/$runId", params: { runId: run.run_id } }),
  }));
  const matches = ({ label, note = "" }: Command) => `${label} ${note}`.toLowerCase().includes(query.toLowerCase());
  return [...[...commands, ...scenarioCommands].filter(matches), ...runCommands];
}
