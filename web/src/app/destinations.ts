import { Boxes, ChartNoAxesColumn, Cpu, KeyRound, LayoutDashboard, List, Settings, ShieldCheck } from "lucide-react";
import { useIsAdmin } from "@/api/session";

const groups = [
  {
    name: "benchmark",
    pages: [
      { to: "/", name: "dashboard", icon: LayoutDashboard },
      { to: "/runs", name: "runs", icon: List },
      { to: "/compare", name: "compare", icon: ChartNoAxesColumn },
      { to: "/scenarios", name: "scenarios", icon: Boxes },
    ],
  },
  {
    name: "models",
    pages: [
      { to: "/profiles", name: "profiles", icon: Cpu },
      { to: "/credentials", name: "credentials", icon: KeyRound },
    ],
  },
  {
    name: "manage",
    pages: [
      { to: "/settings", name: "settings", icon: Settings },
      { to: "/admin", name: "admin", icon: ShieldCheck },
    ],
  },
] as const;

/** Returns the pages that the sidebar and the command palette offer this account. */
export function useDestinations() {
  const admin = useIsAdmin();
  return groups.map(({ name, pages }) => ({ name, pages: [...pages].filter(({ to }) => admin || to !== "/admin") }));
}
