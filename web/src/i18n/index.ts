import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import type english from "./en";

declare module "i18next" {
  interface CustomTypeOptions {
    defaultNS: "common";
    resources: typeof english;
  }
}

/** Each language under its own name. Only the one in use is downloaded. */
export const languages = {
  en: { name: "English", load: () => import("./en") },
  "zh-CN": { name: "简体中文", load: () => import("./zh") },
};

export type Language = keyof typeof languages;

const storageKey = "inquest.language";

async function apply(language: Language) {
  const { default: namespaces } = await languages[language].load();
  for (const [name, texts] of Object.entries(namespaces)) i18next.addResourceBundle(language, name, texts);
  await i18next.changeLanguage(language);
  document.documentElement.lang = language;
}

/** Switches the language, and remembers it in this browser. */
export function chooseLanguage(language: Language) {
  localStorage.setItem(storageKey, language);
  return apply(language);
}

export async function startTranslating() {
  await i18next.use(initReactI18next).init({
    defaultNS: "common",
    fallbackLng: false,
    resources: {},
    // React escapes. A value that looks like a placeholder stays as it is, by i18next's skipOnVariables.
    interpolation: { escapeValue: false },
    react: { useSuspense: false },
  });
  const wanted = [localStorage.getItem(storageKey), ...navigator.languages].find(
    (tag) => tag && /^(en|zh)\b/.test(tag),
  );
  await apply(wanted?.startsWith("zh") ? "zh-CN" : "en");
}
