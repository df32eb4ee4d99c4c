import { Plus, Upload } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, LinkButton } from "@/ui/Button";
import { PageHeader } from "@/ui/Page";
import { TabLink, TabNav } from "@/ui/Tabs";
import { ImportDialog } from "./ImportDialog";

export function RunsHeader({ batches }: { batches?: boolean }) {
  const { t } = useTranslation("runs");
  const [importing, setImporting] = useState(false);
  // On the page of batches, /runs would match as a parent.
  const activeOptions = { exact: Boolean(batches), explicitUndefined: true };
  return (
    <>
      <PageHeader
        title={t("title")}
        actions={
          <>
            <Button icon={Upload} onClick={() => setImporting(true)}>
              {t("import.open")}
            </Button>
            <LinkButton to="/runs/new" variant="primary" icon={Plus}>
              {t("newRun")}
            </LinkButton>
          </>
        }
      />
      <TabNav label={t("views")}>
        <TabLink to="/runs" search={{ deleted: undefined }} activeOptions={activeOptions}>
          {t("tabs.runs")}
        </TabLink>
        <TabLink to="/runs/batches">{t("tabs.batches")}</TabLink>
        <TabLink to="/runs" search={{ deleted: true }} activeOptions={activeOptions}>
          {t("tabs.deleted")}
        </TabLink>
      </TabNav>
      {importing && <ImportDialog onClose={() => setImporting(false)} />}
    </>
  );
}
