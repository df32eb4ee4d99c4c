import { useRouter } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { useAccount } from "@/api/session";

/** Another tab can sign out, or in as someone else. Nothing of the earlier account may then stay in this one. */
export function useSameAccount() {
  const router = useRouter();
  const id = useAccount()?.id;
  const [first] = useState(id);
  useEffect(() => {
    if (id === undefined) void router.invalidate();
    else if (id !== first) location.reload();
  }, [id, first, router]);
}
