import { useLive } from "../api";
import { settingsOf } from "../api/live";

const CHAT_SIZES = { small: "13px", medium: "14px", large: "16px" };

/**
 * Text drawn before these are in sends the web view looking for stand-ins, which takes longer than
 * loading them. And xterm.js measures its cells only once.
 */
export const loadFonts = () =>
  Promise.allSettled(
    ["Inter", "JetBrains Mono"].map((name) => document.fonts.load(`1em "${name}"`)),
  );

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
