import { useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { bodyOf, client } from "@/api/client";
import type { VerifyReport } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions, DialogBody } from "@/ui/Dialog";
import { Fact, FactList } from "@/ui/Facts";
import { Notice } from "@/ui/Notice";
import { Loaded } from "@/ui/States";
import { useRunPath } from "./place";

export function VerifyDialog({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation(["run", "common"]);
  const path = useRunPath();
  // Each opening checks once, since the hidden checks take a sandbox.
  const verdict = useQuery({
    queryKey: ["verify", path.params.path.run],
    queryFn: () => bodyOf(client.POST("/api/v1/runs/{run}/verify", path)),
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <Dialog title={t("verify.title")} description={t("verify.description")} onClose={onClose}>
      <DialogBody>
        <Loaded query={verdict}>{(report) => <Verdict report={report} />}</Loaded>
      </DialogBody>
      <DialogActions>
        <Button onClick={onClose}>{t("common:done")}</Button>
      </DialogActions>
    </Dialog>
  );
}

function Verdict({ report }: { report: VerifyReport }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const caveats = [report.skipped ?? [], report.unconfirmed ?? [], report.notes ?? []].flat();
  return (
    <>
      {report.fault ? (
        <Notice tone="bad" title={t("verify.fault", { event: report.fault.event })}>
          {report.fault.problem}
        </Notice>
      ) : (
        <Notice
          tone={report.score === null ? "neutral" : "good"}
          title={report.score === null ? t("verify.logOnly") : t("verify.holds", { score: report.score })}
        />
      )}
      {caveats.map((caveat) => (
        <p key={caveat} className="muted">
          {caveat}
        </p>
      ))}
      <FactList>
        <Fact label={t("facts.events")}>{format.number(report.events)}</Fact>
        <Fact label={t("verify.blobs")}>{format.number(report.blobs)}</Fact>
        <Fact label={t("verify.head")}>
          <code className="truncate" title={report.log_head}>
            {report.log_head}
          </code>
        </Fact>
      </FactList>
    </>
  );
}
