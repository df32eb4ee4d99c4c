import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./Disclosure.module.css";

/** Content that is folded away until it is wanted. */
export function Disclosure({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  return (
    <details className={styles.disclosure}>
      <summary>
        <ChevronRight />
        {summary}
      </summary>
      <div>{children}</div>
    </details>
  );
}
