import { CircleDashed, CircleX, History, ShieldCheck } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Scenario } from "@/api/schema";
import { Badge } from "@/ui/Badge";

const looks = {
  holds: { tone: "good", icon: ShieldCheck },
  misses: { tone: "bad", icon: CircleX },
  outdated: { tone: "warn", icon: History },
  none: { tone: "neutral", icon: CircleDashed },
} as const;

/** What a scenario's calibration record says of the pass bar. */
export function Calibrated({ state }: { state: Scenario["calibration"] }) {
  const { t } = useTranslation("catalog");
  return <Badge {...looks[state]}>{t(`calibrated.${state}`)}</Badge>;
}
