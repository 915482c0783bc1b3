/** Dropped files and pasted images reach a program as paths. */

import { call } from "../api";
import { isNativeWindow, isRemote } from "../api/bridge";
import { Failure } from "../api/failure";
import { quoteWord } from "../settings/words";

const MAX_BYTES = 30_000_000;

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/s, ""));
    reader.onerror = () => reject(new Failure({ message: `${file.name} cannot be read.` }));
    reader.readAsDataURL(file);
  });
}

async function upload(id: string, file: File): Promise<string> {
  if (file.size > MAX_BYTES) {
    const hint = "Type its path instead.";
    throw new Failure({ message: `${file.name} is larger than 30 MB.`, hint });
  }
  return call("terminal.upload", { id, name: file.name, content: await base64Of(file) });
}

/** The files' own paths where the page is told them; else those of copies on the server. */
export async function pathsOf(sessionId: string, data: DataTransfer): Promise<string> {
  const addresses = isNativeWindow() && !isRemote() ? data.getData("text/uri-list") : "";
  const own = (addresses.match(/^file:\/\/\S+/gm) ?? []).map((address) =>
    decodeURIComponent(new URL(address).pathname),
  );
  const paths = own.length
    ? own
    : await Promise.all([...data.files].map((file) => upload(sessionId, file)));
  return paths.map((path) => `${quoteWord(path)} `).join("");
}
