import { useTranslation } from "react-i18next";
import styles from "./Logo.module.css";

export function Logo() {
  const { t } = useTranslation();
  return (
    <span className={styles.logo}>
      <img src="/favicon.svg" alt="" />
      {t("product")}
    </span>
  );
}
