import { useQuery } from "@tanstack/react-query";
import { Link, useMatch, useSearch } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { sessionQuery } from "@/api/session";
import { Logo } from "@/app/Logo";
import { LanguageChoice } from "@/app/Preferences";
import { Notice } from "@/ui/Notice";
import { useDocumentTitle } from "@/ui/Page";
import { EntranceForm, type Way } from "./EntranceForm";
import styles from "./EntrancePage.module.css";

const ways: Record<string, Way> = { "/setup": "setup", "/register": "register" };

export default function EntrancePage() {
  const { t } = useTranslation("auth");
  const way = ways[useMatch({ strict: false }).routeId] ?? "signIn";
  const { next, ended } = useSearch({ strict: false });
  const session = useQuery(sessionQuery).data;
  useDocumentTitle(t(`${way}.title`));

  return (
    <main className={styles.page}>
      <Logo />
      <div className={styles.card}>
        <div>
          <h1>{t(`${way}.title`)}</h1>
          <p className="muted">{t(`${way}.description`)}</p>
        </div>
        {ended && <Notice>{t("ended")}</Notice>}
        <EntranceForm key={way} way={way} needsToken={Boolean(session?.setup_token_needed)} />
        {way !== "setup" && session?.registration_open && (
          <p className={styles.other}>
            {t(`${way}.otherQuestion`)}{" "}
            <Link to={way === "signIn" ? "/register" : "/sign-in"} search={{ next }}>
              {t(`${way}.otherLink`)}
            </Link>
          </p>
        )}
      </div>
      <LanguageChoice />
    </main>
  );
}
