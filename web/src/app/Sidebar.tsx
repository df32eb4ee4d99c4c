import { Link } from "@tanstack/react-router";
import { ChevronsUpDown, Languages, LogOut, Plus, Search } from "lucide-react";
import { useTranslation } from "react-i18next";
import { client } from "@/api/client";
import { useAccount } from "@/api/session";
import { chooseLanguage, type Language, languages } from "@/i18n";
import { LinkButton } from "@/ui/Button";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { toastError } from "@/ui/Toast";
import { useDestinations } from "./destinations";
import { Logo } from "./Logo";
import styles from "./Sidebar.module.css";
import { chooseTheme, themes, useTheme } from "./theme";

const paletteKeys = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘K" : "Ctrl K";

export function Sidebar({ onSearch }: { onSearch: () => void }) {
  const { t } = useTranslation("app");
  return (
    <nav aria-label={t("navigation")} className={styles.sidebar}>
      <div className={styles.brand}>
        <Logo />
      </div>
      <LinkButton to="/runs/new" icon={Plus}>
        {t("newRun")}
      </LinkButton>
      <button type="button" className={styles.item} onClick={onSearch}>
        <Search />
        {t("palette.open")}
        <kbd aria-hidden>{paletteKeys}</kbd>
      </button>
      {useDestinations().map((group) => (
        <div key={group.name} className={styles.group}>
          <div className={styles.groupName}>{t(`groups.${group.name}`)}</div>
          {group.pages.map(({ to, name, icon: Icon }) => (
            <Link key={to} to={to} activeOptions={{ includeSearch: false }} className={styles.item}>
              <Icon />
              {t(`pages.${name}`)}
            </Link>
          ))}
        </div>
      ))}
      <AccountMenu />
    </nav>
  );
}

/** Loading the page anew leaves nothing of this account in memory. */
function signOut() {
  client.DELETE("/api/v1/session").then(() => location.assign("/sign-in"), toastError);
}

function AccountMenu() {
  const { t, i18n } = useTranslation("app");
  const [account, theme] = [useAccount(), useTheme()];
  if (!account) return null;
  return (
    <Menu
      label={t("accountMenu")}
      trigger={(props) => (
        <button type="button" className={styles.account} {...props}>
          <span className={styles.avatar} aria-hidden>
            {[...account.name][0]}
          </span>
          <span className="truncate">{account.name}</span>
          <ChevronsUpDown />
        </button>
      )}
    >
      {themes
        .filter(({ value }) => value !== theme)
        .map(({ value, icon }) => (
          <MenuItem key={value} icon={icon} onClick={() => chooseTheme(value)}>
            {t(`useTheme.${value}`)}
          </MenuItem>
        ))}
      {Object.entries(languages)
        .filter(([language]) => language !== i18n.language)
        .map(([language, { name }]) => (
          <MenuItem
            key={language}
            icon={Languages}
            onClick={() => void chooseLanguage(language as Language).catch(toastError)}
          >
            <span lang={language}>{name}</span>
          </MenuItem>
        ))}
      <MenuSeparator />
      <MenuItem icon={LogOut} onClick={signOut}>
        {t("signOut")}
      </MenuItem>
    </Menu>
  );
}
