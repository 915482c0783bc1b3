/** Dropped files and pasted images reach a program as paths. */

import { call } from "../../api";
import { Failure } from "../../api/failure";
import { base64Of } from "../../kit/files";
import { quoteWord } from "../../kit/shellWords";

const MAX_BYTES = 30_000_000;

async function upload(id: string, file: File): Promise<string> {
  if (file.size > MAX_BYTES) {
    const hint = "Type its path instead.";
    throw new Failure({ message: `${file.name} is larger than 30 MB.`, hint });
  }
  return call("terminal.upload", { id, name: file.name, content: await base64Of(file) });
}

export const asWords = (paths: string[]) => paths.map((path) => `${quoteWord(path)} `).join("");

/** A page is not told a file's path, so these are of copies on the server. */
export const pathsOf = async (sessionId: string, files: Iterable<File>) =>
  asWords(await Promise.all([...files].map((file) => upload(sessionId, file))));
