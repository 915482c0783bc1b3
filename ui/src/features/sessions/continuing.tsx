/** Letting another agent take over a session's work. */

import { Forward } from "lucide-react";
import { useState } from "react";
import { call, useLive } from "../../api";
import type { SessionInfo } from "../../api/types";
import { Button } from "../../kit/Button";
import { showDialog } from "../../kit/dialogs";
import { attempt } from "../../kit/toasts";
import type { Action } from "../../model/action";
import { type Agent, agentOfChat } from "../../model/agents";
import { type Offer, SANDBOXED, useOffer, usualOptions } from "../../model/offer";
import { isAgent, isWorking } from "../../model/sessions";
import { withTrust } from "../projects/TrustDialog";
import { AgentChooser } from "./AgentChooser";
import { showWhenListed } from "./actions";

/** A terminal's own agent is among them, since not every terminal can be shown as a chat. */
function successorsOf(session: SessionInfo, { chats }: Offer) {
  const own = session.kind === "chat" && agentOfChat(useLive.getState().agents, session).id;
  const holdsMode = ({ modes }: Agent) =>
    session.mode !== SANDBOXED || modes.some(({ id }) => id === SANDBOXED);
  return chats.filter((agent) => agent.id !== own && holdsMode(agent));
}

/** It gets no remembered mode: the server starts it in one that asks, plans or is sandboxed. */
async function continueWith({ id, project_id, path }: SessionInfo, agent: Agent, offer: Offer) {
  const { model, effort } = usualOptions(project_id, agent, offer);
  const wanted = { id, chat: agent.id, model, effort };
  await showWhenListed(await withTrust(project_id, path, () => call("session.continue", wanted)));
}

const chooseSuccessor = (session: SessionInfo) =>
  showDialog("continue", (close) => (
    <AgentChooser
      title="Continue with another agent"
      projectId={session.project_id}
      among={(offer) => successorsOf(session, offer)}
      onChoose={(agent, offer) => continueWith(session, agent, offer)}
      close={close}
    />
  ));

export const continueWithAnother: Action = {
  id: "continue-with-another-agent",
  title: "Continue with another agent…",
  icon: Forward,
  on: ({ worktree, session }) =>
    session &&
    !worktree?.missing &&
    isAgent(session) &&
    !isWorking(session) &&
    (() => chooseSuccessor(session)),
};

/** For beside an error. It is absent where there is no other agent. */
export function ContinueButton({ session }: { session: SessionInfo }) {
  const { offer } = useOffer(session.project_id);
  const [pending, setPending] = useState(false);
  const [first, ...more] = offer ? successorsOf(session, offer) : [];
  if (!offer || !first || session.error?.code === "set_up") return null;
  const start = async () => {
    if (more.length) return chooseSuccessor(session);
    setPending(true);
    await continueWith(session, first, offer).finally(() => setPending(false));
  };
  return (
    <Button
      icon={Forward}
      title="A new chat gets this conversation and the state of the files"
      disabled={pending}
      onClick={() => attempt(start())}
    >
      <span className="truncate">
        {more.length ? continueWithAnother.title : `Continue with ${first.name}`}
      </span>
    </Button>
  );
}
