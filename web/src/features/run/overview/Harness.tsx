import { KeyRound } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { RunDetail } from "@/api/schema";
import { useAccount } from "@/api/session";
import { Button } from "@/ui/Button";
import { CodeBlock } from "@/ui/Code";
import { Panel } from "@/ui/Panel";
import { toastError } from "@/ui/Toast";
import { useRunPath } from "../place";

/** Lets the owner of an external run connect a harness to it. */
export function Harness({ run }: { run: RunDetail }) {
  const { t } = useTranslation("run");
  const path = useRunPath();
  const mine = useAccount()?.id === run.owner;
  const access = api.useMutation("post", "/api/v1/runs/{run}/mcp-token", { onError: toastError });
  if (run.agent !== "external" || !mine || !run.actions.includes("cancel")) return null;
  const { data } = access;
  const server = data && {
    type: "http",
    url: location.origin + data.path,
    headers: { Authorization: `Bearer ${data.token}` },
  };
  return (
    <Panel
      title={t("external.title")}
      actions={
        <Button small icon={KeyRound} busy={access.isPending} onClick={() => access.mutate(path)}>
          {t("external.token")}
        </Button>
      }
    >
      <p className="muted">{t("external.description")}</p>
      {server && <CodeBlock text={JSON.stringify({ mcpServers: { inquest: server } }, null, 2)} />}
    </Panel>
  );
}
