import { Compass } from "lucide-react";
import { useTranslation } from "react-i18next";
import { LinkButton } from "@/ui/Button";
import { Page, PageHeader } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Empty, ErrorState } from "@/ui/States";

export function NotFound() {
  const { t } = useTranslation("app");
  return (
    <Page>
      <PageHeader title={t("notFound.title")} />
      <Panel>
        <Empty icon={Compass} title={t("notFound.summary")} description={t("notFound.advice")}>
          <LinkButton to="/">{t("notFound.home")}</LinkButton>
        </Empty>
      </Panel>
    </Page>
  );
}

/** Stands in for a page that could not load or render. Reloading also fetches a newer console. */
export function Crash({ error }: { error: unknown }) {
  return (
    <Page>
      <ErrorState error={error} onRetry={() => location.reload()} />
    </Page>
  );
}
