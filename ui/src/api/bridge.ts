/** What only a native window can do, each with its browser equivalent. */

import { Failure, type Problem } from "./failure";

export interface Access {
  token: string | null;
  /** The version that a restart of the server would bring. */
  update?: string | null;
  /** A native window holds something that its last page could not send. */
  hasUnsent?: boolean;
}

interface NativeApi {
  connect(): Access;
  take_unsent(): string | null;
  restart_server(): void;
  pick_folder(): string | null;
  save_file(name: string, text: string): void;
  read_clipboard(): string;
  read_clipboard_image(): string;
  write_clipboard(text: string): void;
  set_attention(count: number, title: string): void;
  open_link(url: string): void;
  open_in_editor(worktreeId: string, path: string | null, line: number): void;
  quit(): void;
}

type Reply = { value?: unknown; error?: Problem };

declare global {
  interface Window {
    /** A native window calls it before it loads the page of another server. */
    autosteerUnsent?: () => string;
    pywebview?: { api?: Record<string, (...values: unknown[]) => Promise<Reply>> };
  }
}

const TOKEN_KEY = "autosteer.token";

export const isNativeWindow = () => new URLSearchParams(location.search).has("window");

/** The server is on another machine, so this one's paths mean nothing to it. */
export const isRemote = () => new URLSearchParams(location.search).has("remote");

async function native<Name extends keyof NativeApi>(
  name: Name,
  ...values: Parameters<NativeApi[Name]>
): Promise<ReturnType<NativeApi[Name]>> {
  if (!window.pywebview?.api?.[name]) {
    await new Promise((ready) => addEventListener("pywebviewready", ready, { once: true }));
  }
  const reply = await window.pywebview?.api?.[name]?.(...values);
  if (reply?.error) throw new Failure(reply.error);
  return reply?.value as ReturnType<NativeApi[Name]>;
}

async function exchangeLink(): Promise<string | null> {
  const code = new URLSearchParams(location.hash.slice(1)).get("link");
  if (code) {
    const response = await fetch("/link", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ code }),
    });
    history.replaceState(null, "", location.pathname + location.search);
    if (response.ok) sessionStorage.setItem(TOKEN_KEY, (await response.json()).token);
  }
  return sessionStorage.getItem(TOKEN_KEY);
}

/** A browser with no valid link gets no token. A native window starts a lost server. */
export async function connect(): Promise<Access> {
  return isNativeWindow() ? native("connect") : { token: await exchangeLink() };
}

export const takeUnsent = () => native("take_unsent");

/** Only a native window is told of an update. */
export const restartServer = () => native("restart_server");

/** Otherwise the page browses the server's disk itself. */
export const hasFolderPicker = () => isNativeWindow() && !isRemote();

export const pickFolder = () => native("pick_folder");

/** In a browser, the server's `editor.open` does it. */
export const openInEditor = (worktreeId: string, path: string | null, line: number) =>
  native("open_in_editor", worktreeId, path, line);

export async function saveFile(name: string, text: string): Promise<void> {
  if (isNativeWindow()) return native("save_file", name, text);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function readClipboard(): Promise<string> {
  return isNativeWindow() ? native("read_clipboard") : navigator.clipboard.readText();
}

/** WebKitGTK keeps a pasted image from the page, so the window is asked for it. */
export async function readClipboardImage(): Promise<File[]> {
  const encoded = isNativeWindow() ? await native("read_clipboard_image") : "";
  if (!encoded) return [];
  const bytes = Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0));
  return [new File([bytes], "image.png", { type: "image/png" })];
}

/** WebKitGTK gives the page no dropped file, only a link to it. */
export function droppedPaths(data: DataTransfer): string[] {
  if (!isNativeWindow() || data.files.length || !data.types.includes("text/uri-list")) return [];
  const link = new DOMParser().parseFromString(data.getData("text/html"), "text/html");
  const addresses = link.body.textContent?.match(/^file:\/\/\S+/gm) ?? [];
  if (addresses.length && isRemote()) {
    const hint = "Copy it there first, or use `--browser`.";
    throw new Failure({
      message: "This window cannot send a dropped file to another machine.",
      hint,
    });
  }
  return addresses.map((address) => decodeURIComponent(new URL(address).pathname));
}

export async function writeClipboard(text: string): Promise<void> {
  if (isNativeWindow()) await native("write_clipboard", text);
  else await navigator.clipboard.writeText(text);
}

export async function setAttention(count: number, title: string): Promise<void> {
  document.title = count ? `(${count}) ${title}` : title;
  if (isNativeWindow()) await native("set_attention", count, title);
}

export const isWebLink = (url: string) => /^https?:\/\//i.test(url);

export async function openLink(url: string): Promise<void> {
  if (!isWebLink(url)) return;
  if (isNativeWindow()) await native("open_link", url);
  else window.open(url, "_blank", "noopener,noreferrer");
}

export async function quit(): Promise<void> {
  if (isNativeWindow()) await native("quit");
  else window.close();
}
