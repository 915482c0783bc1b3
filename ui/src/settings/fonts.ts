import { useLive } from "../api";
import { settingsOf } from "../api/live";

const CHAT_SIZES = { small: "13px", medium: "14px", large: "16px" };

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
