import { CircleCheck, CircleDashed } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { Status } from "@/ui/Badge";
import { Panel } from "@/ui/Panel";
import { Loaded } from "@/ui/States";
import { Finding, Findings } from "../Findings";
import { useRunPath } from "../place";

export function Gate() {
  const { t } = useTranslation("run");
  return (
    <Panel title={t("gate.title")} description={t("gate.description")}>
      <Loaded query={api.useQuery("get", "/api/v1/runs/{run}/world", useRunPath())}>
        {({ gaps }) =>
          gaps.length === 0 ? (
            <Status tone="good" icon={CircleCheck}>
              {t("gate.met")}
            </Status>
          ) : (
            <Findings>
              {gaps.map((gap) => (
                <Finding key={gap} icon={CircleDashed} tone="neutral" title={gap} />
              ))}
            </Findings>
          )
        }
      </Loaded>
    </Panel>
  );
}
