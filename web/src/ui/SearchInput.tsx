import { Search } from "lucide-react";
import { useEffect, useRef } from "react";
import { Input } from "./Field";
import styles from "./SearchInput.module.css";

const pauseMs = 200;

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

/** Reports its text after a pause in typing. The "/" key focuses it. */
export function SearchInput({ label, value, onChange }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number>(undefined);
  const reported = useRef(value);

  // Only a value from elsewhere, such as the back button, may replace what is being typed.
  useEffect(() => {
    if (input.current && value !== reported.current) input.current.value = reported.current = value;
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);

  function report(text: string) {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => onChange((reported.current = text.trim())), pauseMs);
  }

  return (
    <div className={styles.search}>
      <Search />
      <Input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        defaultValue={value}
        maxLength={100}
        onChange={(event) => report(event.target.value)}
      />
    </div>
  );
}
