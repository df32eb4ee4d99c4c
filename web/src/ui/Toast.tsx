import { CircleAlert, CircleCheck, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { describeError } from "@/api/errors";
import { createStore } from "@/lib/store";
import { Button, IconButton } from "./Button";
import styles from "./Toast.module.css";

interface Message {
  id: number;
  tone: "good" | "bad";
  text: string;
  detail?: string;
  action?: { label: string; run: () => void };
}

const messages = createStore<Message[]>([]);
const mostAtOnce = 3;
let lastID = 0;

function dismiss(id: number) {
  messages.set(messages.get().filter((message) => message.id !== id));
}

function show(message: Omit<Message, "id">) {
  const id = ++lastID;
  messages.set([...messages.get(), { ...message, id }].slice(-mostAtOnce));
  setTimeout(() => dismiss(id), message.tone === "bad" || message.action || message.detail ? 12_000 : 4_000);
}

/** Says that something worked. An action is usually its undoing. */
export function toast(text: string, more: Pick<Message, "action" | "detail"> = {}) {
  show({ tone: "good", text, ...more });
}

/** Reports a failure that has no form to show it. It fits a mutation's onError. */
export function toastError(error: unknown) {
  const { summary, detail } = describeError(error);
  show({ tone: "bad", text: summary, detail });
}

export function Toasts() {
  const { t } = useTranslation();
  return (
    <div className={styles.toasts} aria-live="polite">
      {messages.useValue().map(({ id, tone, text, detail, action }) => (
        <div key={id} className={styles.toast} data-tone={tone}>
          {tone === "good" ? <CircleCheck /> : <CircleAlert />}
          <div className={styles.text}>
            {text}
            {detail && <div className="muted small">{detail}</div>}
          </div>
          {action && (
            <Button
              small
              onClick={() => {
                dismiss(id);
                action.run();
              }}
            >
              {action.label}
            </Button>
          )}
          <IconButton small icon={X} label={t("dismiss")} onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
