import { useEffect, useState } from "react";

/** Returns a value once it has stopped changing. */
export function useDebounced<T extends string | number>(value: T, milliseconds = 250): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
