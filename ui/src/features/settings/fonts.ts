import interExtended from "@fontsource-variable/inter/files/inter-latin-ext-wght-normal.woff2?url";
import inter from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?url";
import mono from "@fontsource-variable/jetbrains-mono/files/jetbrains-mono-latin-wght-normal.woff2?url";
import { useLive } from "../../api";
import { settingsOf } from "../../api/live";

const CHAT_SIZES = { small: "13px", medium: "14px", large: "16px" };

/** Latin only: the system's fonts draw every other script. */
const FACES: [family: string, url: string, unicodeRange?: string][] = [
  ["Inter", inter],
  ["Inter", interExtended, "U+100-2BA, U+1E00-1EFF, U+20A0-20C0"],
  ["JetBrains Mono", mono],
];

/**
 * Not in CSS: WebKit decodes those again whenever a style sheet changes, and leaks 1.4 MB.
 *
 * Text drawn before they are in sends the web view looking for stand-ins, which takes longer than
 * loading them. And xterm.js measures its cells only once.
 */
export function loadFonts() {
  const loading = FACES.map(([family, url, unicodeRange]) => {
    const face = new FontFace(family, `url("${url}")`, { weight: "100 800", unicodeRange });
    document.fonts.add(face);
    return unicodeRange ? null : face.load();
  });
  return Promise.allSettled(loading);
}

/** Keeps the page's fonts at what the settings say. */
export function followFonts() {
  const { style } = document.documentElement;
  useLive.subscribe((live, before) => {
    const settings = settingsOf(live)?.config.settings;
    if (!settings || live.settings === before.settings) return;
    style.setProperty("--chat-size", CHAT_SIZES[settings.fontSize]);
    const names = settings.fontFamily
      ?.split(",")
      .map((name) => JSON.stringify(name.trim().replace(/["']/g, "")));
    style.setProperty("--font-mono", names ? `${names}, "JetBrains Mono", monospace` : null);
  });
}
