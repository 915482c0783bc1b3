/** What only a native window can do, each with its browser equivalent. */

interface NativeApi {
  connect(): Promise<{ token: string }>;
  pick_folder(): Promise<string | null>;
  read_clipboard(): Promise<string>;
  write_clipboard(text: string): Promise<void>;
  set_attention(count: number, title: string): Promise<void>;
  open_link(url: string): Promise<void>;
  quit(): Promise<void>;
}

declare global {
  interface Window {
    pywebview?: { api?: Partial<NativeApi> };
  }
}

const TOKEN_KEY = "autosteer.token";

export const isNativeWindow = () => new URLSearchParams(location.search).has("window");

async function native(): Promise<NativeApi> {
  if (!window.pywebview?.api?.connect) {
    await new Promise((ready) => addEventListener("pywebviewready", ready, { once: true }));
  }
  return window.pywebview?.api as NativeApi;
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

/** Gets a token, or null in a browser with no valid link. A native window starts a lost server. */
export async function connect(): Promise<string | null> {
  return isNativeWindow() ? (await (await native()).connect()).token : exchangeLink();
}

/** A browser cannot name a folder on the server's disk, so there the user types the path. */
export async function pickFolder(): Promise<string | null> {
  return isNativeWindow() ? (await native()).pick_folder() : null;
}

export async function readClipboard(): Promise<string> {
  return isNativeWindow() ? (await native()).read_clipboard() : navigator.clipboard.readText();
}

export async function writeClipboard(text: string): Promise<void> {
  if (isNativeWindow()) await (await native()).write_clipboard(text);
  else await navigator.clipboard.writeText(text);
}

export async function setAttention(count: number, title: string): Promise<void> {
  document.title = count ? `(${count}) ${title}` : title;
  if (isNativeWindow()) await (await native()).set_attention(count, title);
}

export const isWebLink = (url: string) => /^https?:\/\//i.test(url);

export async function openLink(url: string): Promise<void> {
  if (!isWebLink(url)) return;
  if (isNativeWindow()) await (await native()).open_link(url);
  else window.open(url, "_blank", "noopener,noreferrer");
}

export async function quit(): Promise<void> {
  if (isNativeWindow()) await (await native()).quit();
  else window.close();
}
