import { type LucideIcon, Moon, Sun, SunMoon } from "lucide-react";
import { call, useLive } from "../../api";
import { settingsOf } from "../../api/live";
import type { Action } from "../../model/action";

const chosenTheme = () => settingsOf(useLive.getState())?.config.settings.theme ?? "system";

/** Keeps `data-theme` on the page at `light` or `dark`, following the setting and the system. */
export function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const apply = () => {
    const chosen = chosenTheme();
    const theme = chosen === "system" ? (system.matches ? "dark" : "light") : chosen;
    if (dataset.theme !== theme) dataset.theme = theme;
  };
  apply();
  system.addEventListener("change", apply);
  useLive.subscribe(apply);
}

function themeAction(
  value: ReturnType<typeof chosenTheme>,
  title: string,
  icon: LucideIcon,
): Action {
  return {
    id: `${value}-theme`,
    title,
    icon,
    on: () => () => call("config.set", { key: "settings.theme", value }),
    checked: () => chosenTheme() === value,
  };
}

export const themeActions = [
  themeAction("system", "System theme", SunMoon),
  themeAction("light", "Light theme", Sun),
  themeAction("dark", "Dark theme", Moon),
];
