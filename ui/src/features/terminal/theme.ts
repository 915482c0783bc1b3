import type { ITheme } from "@xterm/xterm";
import { settingsOf, useLive } from "../../api/live";

const HUES = {
  dark: { black: "#32353c", magenta: "#c899f5", cyan: "#5cc6d6", white: "#c9ccd4" },
  light: { black: "#1b1d22", magenta: "#8b3fc4", cyan: "#0e7485", white: "#b4b8c2" },
};

const variable = (name: string) =>
  getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/** xterm.js needs `#rrggbb`, and the bundler shortens colours where it can. */
const color = (name: string) => variable(name).replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");

export function terminalFont() {
  const chosen = settingsOf(useLive.getState())?.config.terminal;
  const names = (chosen?.fontFamily ?? "")
    .split(",")
    .map((name) => name.replace(/["']/g, "").trim());
  const own = names.filter(Boolean).map((name) => JSON.stringify(name));
  return {
    fontFamily: [...own, variable("--font-mono")].join(", "),
    fontSize: chosen?.fontSize ?? 13,
    lineHeight: chosen?.lineHeight ?? 1,
  };
}

export function terminalTheme(): ITheme & { foreground: string; background: string } {
  const light = document.documentElement.dataset.theme === "light";
  const { black, magenta, cyan, white } = light ? HUES.light : HUES.dark;
  const [red, green, yellow, blue] = ["--red", "--green", "--amber", "--accent"].map(color);
  return {
    foreground: color("--text"),
    background: color("--bg"),
    cursor: color("--text"),
    cursorAccent: color("--bg"),
    selectionBackground: `${blue}52`,
    overviewRulerBorder: color("--bg"),
    ...{ black, red, green, yellow, blue, magenta, cyan, white },
    brightBlack: color("--faint"),
    brightRed: red,
    brightGreen: green,
    brightYellow: yellow,
    brightBlue: blue,
    brightMagenta: magenta,
    brightCyan: cyan,
    brightWhite: "#ffffff",
  };
}
