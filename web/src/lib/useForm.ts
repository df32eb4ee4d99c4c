import { type ChangeEvent, type SyntheticEvent, useState } from "react";

type KeysOf<T, Value> = { [Key in keyof T]: T[Key] extends Value ? Key : never }[keyof T];

/** Holds a form's values. Spread bind("name") on an Input, Textarea or Select, and check("name") on a Checkbox. */
export function useForm<T extends object>(initial: T) {
  const [values, setValues] = useState(initial);
  const set = (change: Partial<T>) => setValues((current) => ({ ...current, ...change }));
  return {
    values,
    set,
    reset: () => setValues(initial),
    bind: (key: KeysOf<T, string>) => ({
      value: values[key] as string,
      onChange: (event: ChangeEvent<{ value: string }>) => set({ [key]: event.target.value } as Partial<T>),
    }),
    check: (key: KeysOf<T, boolean>) => ({
      checked: values[key] as boolean,
      onChange: (event: ChangeEvent<HTMLInputElement>) => set({ [key]: event.target.checked } as Partial<T>),
    }),
  };
}

export type Form<T extends object> = ReturnType<typeof useForm<T>>;

/** Returns an onSubmit that keeps the browser from loading a page. */
export function submitWith(submit: () => void) {
  return (event: SyntheticEvent) => {
    event.preventDefault();
    // React would hand a dialog's event on to a form around its opener.
    event.stopPropagation();
    submit();
  };
}

/** Reads a number field, which is left out of a request if it is empty. */
export function numberOf(text: string): number | undefined {
  return text.trim() === "" ? undefined : Number(text);
}
