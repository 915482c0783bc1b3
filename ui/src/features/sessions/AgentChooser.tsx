import { useState } from "react";
import { WithCode } from "../../kit/Callout";
import { Chooser, entry } from "../../kit/Chooser";
import type { Close } from "../../kit/dialogs";
import { AgentMark } from "../../model/AgentMark";
import type { Agent } from "../../model/agents";
import { type Offer, useOffer } from "../../model/offer";
import { useInstallHints } from "../setup/SetupProblems";

interface AgentChooserProps {
  title: string;
  projectId: string;
  /** Those of the offer that can be chosen. */
  among: (offer: Offer) => Agent[];
  onChoose: (agent: Agent, offer: Offer) => unknown;
  close: Close;
}

export function AgentChooser({ title, projectId, among, onChoose, close }: AgentChooserProps) {
  const [query, setQuery] = useState("");
  const { offer, problem } = useOffer(projectId);
  const hints = useInstallHints(offer?.chats);
  const entries =
    offer &&
    among(offer).map((agent) =>
      entry(agent.id, <AgentMark {...agent} />, agent.name, "", () => onChoose(agent, offer)),
    );
  const lack = `No ${offer?.chats.length ? "other " : ""}agent that can be a chat was found.`;
  const none = entries?.length ? "No agent has that name." : `${lack}\n\n${hints}`;
  return (
    <Chooser
      title={title}
      placeholder={`${title}…`}
      empty={
        <p className="verbatim" style={{ textAlign: "start" }}>
          <WithCode text={offer ? none : (problem?.message ?? "Looking…")} />
        </p>
      }
      groups={[["Agents", entries ?? []]]}
      query={query}
      onQuery={setQuery}
      close={close}
    />
  );
}
