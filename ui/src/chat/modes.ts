import type { SessionInfo } from "../api/types";
import type { Choice } from "../kit/Menu";

export type Mode = SessionInfo["mode"];

export const MODES: Choice<Mode>[] = [
  { value: "default", label: "Ask first", description: "Asks before edits and commands" },
  {
    value: "acceptEdits",
    label: "Accept edits",
    description: "Edits files, and asks before most commands",
  },
  { value: "plan", label: "Plan", description: "Only reads, then proposes a plan" },
  { value: "auto", label: "Auto", description: "Claude Code decides what is safe to run" },
  {
    value: "bypassPermissions",
    label: "Never ask",
    description: "Runs anything. For this chat only",
  },
];
