import { ApiError } from "@/api/errors";

/** The most that the server takes in a JSON request. */
const mostBytes = 1 << 20;

/** Reads a small file as UTF-8, or as UTF-16 if it starts with a byte order mark, as PowerShell saves it. */
export async function readText(file: Blob): Promise<string> {
  if (file.size > mostBytes) throw new ApiError({ status: 413, code: "too_large" });
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}
