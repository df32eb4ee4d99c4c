/**
 * Saves the answer to a call that was made with parseAs: "blob". Unlike a link, this lets a refusal be shown as an
 * error. It returns what the server says that the file leaves out.
 */
export async function download(call: Promise<{ data?: Blob; response: Response }>): Promise<string | undefined> {
  const { data = new Blob(), response } = await call;
  const link = document.createElement("a");
  link.download = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition") ?? "")?.[1] ?? "";
  // An HTML report must never be a page of this origin.
  link.href = URL.createObjectURL(data.slice(0, data.size, "application/octet-stream"));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return response.headers.get("Inquest-Remarks") ?? undefined;
}
