import { useTranslation } from "react-i18next";
import { chooseLanguage, type Language, languages } from "@/i18n";
import { Segmented } from "@/ui/Choice";
import { toastError } from "@/ui/Toast";
import { chooseTheme, themes, useTheme } from "./theme";

export function LanguageChoice() {
  const { t, i18n } = useTranslation("app");
  return (
    <Segmented
      label={t("language")}
      value={i18n.language as Language}
      options={Object.entries(languages).map(([value, { name }]) => ({ value: value as Language, label: name }))}
      onChange={(language) => void chooseLanguage(language).catch(toastError)}
    />
  );
}

export function ThemeChoice() {
  const { t } = useTranslation("app");
  return (
    <Segmented
      label={t("theme")}
      value={useTheme()}
      options={themes.map((theme) => ({ ...theme, label: t(`themes.${theme.value}`) }))}
      onChange={chooseTheme}
    />
  );
}
