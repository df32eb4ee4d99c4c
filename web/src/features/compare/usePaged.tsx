import { useState } from "react";
import { Pager } from "@/ui/Pager";

/** Returns one page of rows, and a Panel's footer if there are more. */
export function usePaged<Row>(all: readonly Row[], size: number) {
  const [wanted, setWanted] = useState(1);
  const page = Math.min(wanted, Math.max(1, Math.ceil(all.length / size)));
  return {
    rows: all.slice((page - 1) * size, page * size),
    pager: all.length > size && <Pager page={page} size={size} total={all.length} onChange={setWanted} />,
  };
}
