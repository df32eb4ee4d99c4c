import { useEffect } from "react";

/** Ctrl-K or ⌘K opens the command palette, and "/" goes to the page's search box if it has one. */
export function useShortcuts(open: (overlay: "palette") => void) {
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (document.querySelector("dialog[open]")) return;
      const typing = (event.target as Element).closest("input:not([type=checkbox], [type=radio]), textarea, select");
      const command = event.ctrlKey || event.metaKey;
      const slash = event.key === "/" && !typing && !command;
      if (!slash && !(command && event.key === "k")) return;
      event.preventDefault();
      const search = slash && document.querySelector<HTMLElement>("main input[type=search]");
      if (search) search.focus();
      else open("palette");
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [open]);
}
