/** Suggesting Sandboxed mode, and asking for the network where the sandbox lacks it. */

import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { Button } from "../../kit/Button";
import { Tick } from "../../kit/Form";
import { attempt } from "../../kit/toasts";
import type { Agent, Mode } from "../../model/agents";
import { SANDBOXED } from "../../model/offer";
import { useProjectOptions } from "../../model/projectOptions";
import { store } from "../../model/settings";

interface ConsentProps {
  projectId: string;
  /** What lacks the network here. */
  children: string;
}

/** It shows only while the consent is missing, and stays once it has been given here. */
export function NetworkConsent({ projectId, children }: ConsentProps) {
  const isGiven = useProjectOptions(projectId)?.sandboxNetwork;
  const [chosen, setChosen] = useState<{ projectId: string; on: boolean }>();
  const own = chosen?.projectId === projectId ? chosen.on : undefined;
  if (isGiven !== false && own === undefined) return null;
  const give = (on: boolean) => {
    setChosen({ projectId, on });
    const saving = store("project.sandboxNetwork", on, projectId);
    saving.catch(() => setChosen(undefined));
    attempt(saving);
  };
  return (
    <div>
      <Tick checked={!!own} onChange={give}>
        Allow the whole network in this project's sandboxes
      </Tick>
      {!own && <p className="muted small">Otherwise {children}.</p>}
    </div>
  );
}

interface NoteProps {
  projectId: string;
  agent: Agent | undefined;
  mode: Mode | null | undefined;
  /** Without it the mode is not suggested, and only the agent's own need is asked about. */
  onChoose?: (mode: Mode) => void;
}

export function SandboxNote({ projectId, agent, mode, onChoose }: NoteProps) {
  const hasCheck = !!useProjectOptions(projectId)?.checkCommand;
  const sandboxed = agent?.modes.find(({ id }) => id === SANDBOXED);
  if (!agent || !sandboxed) return null;
  if (mode === SANDBOXED) {
    const lack = sandboxed.needs_network
      ? `${agent.name} cannot install packages or reach any server`
      : onChoose && hasCheck && "the check runs without it";
    return lack ? <NetworkConsent projectId={projectId}>{lack}</NetworkConsent> : null;
  }
  if (!onChoose || mode === "plan") return null;
  return (
    <p className="row muted small">
      <span>Let it work unasked, writing only its worktree.</span>
      <Button tone="quiet" className="push" icon={ShieldCheck} onClick={() => onChoose(SANDBOXED)}>
        Use {sandboxed.label}
      </Button>
    </p>
  );
}
