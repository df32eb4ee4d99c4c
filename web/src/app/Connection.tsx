import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { client, useUnreachable } from "@/api/client";
import styles from "./Shell.module.css";

/** Says when the server does not answer, and refreshes the page's data once it does again. */
export function Connection() {
  const { t } = useTranslation("app");
  const queries = useQueryClient();
  const unreachable = useUnreachable();
  useEffect(() => {
    if (!unreachable) return;
    const timer = setInterval(() => void client.GET("/api/v1/session").catch(() => undefined), 3_000);
    return () => {
      clearInterval(timer);
      void queries.invalidateQueries();
    };
  }, [unreachable, queries]);
  return (
    <div aria-live="polite" className={styles.connection}>
      {unreachable && t("unreachable")}
    </div>
  );
}
