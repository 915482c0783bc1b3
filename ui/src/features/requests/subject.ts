/** How much of what a permission would allow is in its text. */

import type { Request } from "../../api/types";

/** Where no one input stands for a call, its text is the tool's name and the input as JSON. */
const inputInText = ({ tool, text }: Request) =>
  text.startsWith(`${tool} {`) ? text.slice(`${tool} `.length) : undefined;

export function isCutShort(request: Request) {
  try {
    JSON.parse(inputInText(request) ?? "{}");
    return false;
  } catch {
    return true;
  }
}

/** A command, a read, a search and a fetch have one input that says what they do. */
export function leavesOutInput(request: Request) {
  if (inputInText(request)) return isCutShort(request);
  return ["edit", "other"].includes(request.category) && Object.keys(request.input).length > 1;
}

/** Its detail, such as the folder that a command runs in, unless that only repeats `text`. */
export const detailBeyond = ({ detail }: Request, text: string) =>
  text.startsWith(detail.replace(/\s*(…|\.{3})$/, "")) ? "" : detail;
