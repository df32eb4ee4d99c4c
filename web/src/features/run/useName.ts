import { useTranslation } from "react-i18next";

type Group = "trait" | "mistake" | "criterion" | "nodeKind";

/** Translates an identifier of the platform's. One that a scenario made up stays as it is. */
export function useName() {
  const { i18n } = useTranslation("run");
  return (group: Group, id: string): string => {
    const names = i18n.getResource(i18n.language, "run", group) as Record<string, string>;
    return (Object.hasOwn(names, id) && names[id]) || id;
  };
}
