import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useAccount } from "@/api/session";
import { LanguageChoice, ThemeChoice } from "@/app/Preferences";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Item, ItemList } from "@/ui/ItemList";
import { Page, PageHeader } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { PasswordDialog, RenameDialog } from "./AccountDialogs";
import { SignIns } from "./SignIns";
import { Tokens } from "./Tokens";

export default function SettingsPage() {
  const { t } = useTranslation(["settings", "app"]);
  const account = useAccount();
  const [dialog, setDialog] = useState<"rename" | "password">();
  const close = () => setDialog(undefined);
  if (!account) return null;
  return (
    <Page width="narrow">
      <PageHeader title={t("title")} />
      <Panel flush title={t("account")}>
        <ItemList>
          <Item
            title={
              <>
                <bdi className="truncate">{account.name}</bdi>
                <Badge tone={account.role === "admin" ? "accent" : "neutral"}>{t(`roles.${account.role}`)}</Badge>
              </>
            }
            description={t("rename.hint")}
          >
            <Button small onClick={() => setDialog("rename")}>
              {t("rename.title")}
            </Button>
          </Item>
          <Item title={t("password.name")} description={t("password.hint")}>
            <Button small onClick={() => setDialog("password")}>
              {t("password.title")}
            </Button>
          </Item>
        </ItemList>
      </Panel>
      <Panel flush title={t("appearance")}>
        <ItemList>
          <Item title={t("app:language")} description={t("thisBrowser")}>
            <LanguageChoice />
          </Item>
          <Item title={t("app:theme")} description={t("thisBrowser")}>
            <ThemeChoice />
          </Item>
        </ItemList>
      </Panel>
      <SignIns />
      <Tokens />
      {dialog === "rename" && <RenameDialog name={account.name} onClose={close} />}
      {dialog === "password" && <PasswordDialog onClose={close} />}
    </Page>
  );
}
