import type { Agent } from "./agents";

/** For those whose first letters are alike. Any other has the first two of its name. */
const MONOGRAMS: Record<string, string> = {
  claude: "Cc",
  cline: "Cn",
  codex: "Cx",
  copilot: "Cp",
  "github-copilot": "Cp",
  opencode: "Oc",
};

/** It only decorates, so the agent's name must be at hand too. */
export function AgentMark({ id, name }: Pick<Agent, "id" | "name">) {
  const letters = MONOGRAMS[id] ?? [...name].slice(0, 2).join("");
  return <span className="monogram" data-letters={letters} title={name} aria-hidden />;
}
