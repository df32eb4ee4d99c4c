import { History } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions, DialogBody } from "@/ui/Dialog";
import { EventView } from "./EventView";
import { useGo } from "./place";

export function EventDialog({ seq }: { seq: number }) {
  const { t } = useTranslation("run");
  const go = useGo();
  return (
    <Dialog wide title={t("event.title", { seq })} onClose={() => go({ event: undefined }, true)}>
      <DialogBody>
        <EventView seq={seq} />
      </DialogBody>
      <DialogActions>
        <Button variant="primary" icon={History} onClick={() => go({ event: undefined, tab: "replay", at: seq })}>
          {t("event.replay")}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
