import clsx from "clsx";
import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "./Button";
import styles from "./Code.module.css";

/** Browsers give the clipboard only to HTTPS and to localhost, so elsewhere there is no button. */
export function CopyButton({ text, className }: { text: string; className?: string }) {
  const { t } = useTranslation();
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);

  if (!isSecureContext) return null;
  return (
    <IconButton
      small
      icon={copied ? Check : Copy}
      label={t(copied ? "copied" : "copy")}
      className={className}
      onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}
    />
  );
}

/** Text as it is, wrapped, with a button that copies it. */
export function CodeBlock({ text, className }: { text: string; className?: string }) {
  return (
    <div className={clsx(styles.block, className)}>
      <pre tabIndex={0}>{text}</pre>
      <CopyButton text={text} className={styles.copy} />
    </div>
  );
}
