import { Outlet } from "@tanstack/react-router";
import { Lock } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useIsAdmin } from "@/api/session";
import { Page, PageHeader } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Empty } from "@/ui/States";
import { TabLink, TabNav } from "@/ui/Tabs";

export default function AdminLayout() {
  const { t } = useTranslation("admin");
  const admin = useIsAdmin();
  return (
    <Page>
      <PageHeader title={t("title")} />
      {admin ? (
        <>
          <TabNav label={t("title")}>
            <TabLink to="/admin" activeOptions={{ exact: true }}>
              {t("tabs.monitor")}
            </TabLink>
            <TabLink to="/admin/users">{t("tabs.users")}</TabLink>
            <TabLink to="/admin/settings">{t("tabs.settings")}</TabLink>
          </TabNav>
          <Outlet />
        </>
      ) : (
        <Panel>
          <Empty icon={Lock} title={t("forbidden")} />
        </Panel>
      )}
    </Page>
  );
}
