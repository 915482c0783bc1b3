import { RotateCw } from "lucide-react";
import { useEffect } from "react";
import { useLive } from "../../api";
import type { Diagnosis } from "../../api/types";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { attempt } from "../../kit/toasts";
import type { Agent } from "../../model/agents";
import { useOffer } from "../../model/offer";
import { checkAgain, runChecks, useChecks } from "./checks";

export function CheckAgain() {
  const running = useChecks((state) => state.running);
  return (
    <Button icon={RotateCw} disabled={running} onClick={() => attempt(checkAgain())}>
      {running ? "Checking…" : "Check again"}
    </Button>
  );
}

/** How to get each of the agents that can be a chat, but for those that are there. */
export function useInstallHints(installed: Agent[] = []) {
  return Object.values(useLive((live) => live.agents))
    .filter(({ id, chat }) => chat && !installed.some(({ program }) => program === id))
    .map(({ name, install_hint }) => `${name}: ${install_hint}`)
    .join("\n");
}

interface Props {
  projectId?: string;
  /** Without one, any agent will do. */
  agent?: Agent;
}

/** The first thing to fix before the agent can work, if there is one. */
export function SetupProblems({ projectId, agent }: Props) {
  const { offer, problem } = useOffer(projectId);
  const hint = useInstallHints();
  // A terminal has a login of its own to offer.
  const isAbout = ({ program, needed }: Diagnosis) =>
    agent ? agent.kind === "chat" && program === agent.program : program && needed;
  const stops = (check: Diagnosis) => !check.ok && (check.id === "git" || isAbout(check));
  const failed = useChecks(({ checks }) => checks?.find(stops));
  useEffect(() => {
    // Checking starts programs, so a setup that passed is not checked again unasked.
    const { checks } = useChecks.getState();
    if (!checks || checks.some(stops)) attempt(runChecks());
  }, []);
  const hasNone = offer?.chats.length === 0 && offer.terminals.length === 0;
  const lack = hasNone && { message: "No coding agent was found. Install one of these.", hint };
  return (
    <Callout
      warning
      problem={problem || lack || (failed && { message: failed.detail, hint: failed.fix })}
    >
      <CheckAgain />
    </Callout>
  );
}
