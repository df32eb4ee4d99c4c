import type { ProviderCredential } from "@/api/schema";

/** A way to get a credential. With replacing, it takes the place of that one's secret. */
export interface Flow {
  way: "api-key" | "claude-code" | "codex" | "codex-import";
  replacing?: ProviderCredential;
}

export interface FlowProps {
  replacing?: ProviderCredential;
  onClose: () => void;
}
