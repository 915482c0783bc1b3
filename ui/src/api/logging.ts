import { call } from "./commands";

const LEVELS = {
  debug: "debug",
  log: "info",
  info: "info",
  warn: "warning",
  error: "error",
} as const;
const MAX_LENGTH = 8000;

function describe(value: unknown): string {
  if (value instanceof Error) return `${value}\n${value.stack ?? ""}`;
  try {
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  } catch {
    return String(value);
  }
}

function write(level: (typeof LEVELS)[keyof typeof LEVELS], values: unknown[]) {
  const message = values.map(describe).join(" ").slice(0, MAX_LENGTH);
  // Reporting a failure to log would loop.
  call("log.write", { level, message }).catch(() => {});
}

/** Copies the console and uncaught errors to the server's log. */
export function forwardLogs() {
  for (const method of Object.keys(LEVELS) as (keyof typeof LEVELS)[]) {
    const print = console[method];
    console[method] = (...values) => {
      print(...values);
      write(LEVELS[method], values);
    };
  }
  addEventListener("error", ({ error, message }) => {
    // Measuring a virtual list can defer a resize by a frame, which is reported as an error.
    if (!message.startsWith("ResizeObserver loop")) write("error", [error ?? message]);
  });
  addEventListener("unhandledrejection", ({ reason }) => write("error", [reason]));
}
