import type { Worktree } from "../../api/types";
import { MenuGroup, MenuItem } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { AgentMark } from "../../model/AgentMark";
import { useOffer } from "../../model/offer";
import { addAgent } from "../sessions/actions";

/** A menu's entries: each agent as a chat, then each as a terminal. */
export function AgentItems({ worktree }: { worktree: Worktree }) {
  const { offer } = useOffer(worktree.project_id);
  if (!offer) return null;
  return [offer.chats, offer.terminals].map(
    (agents) =>
      agents[0] && (
        <MenuGroup key={agents[0].kind}>
          {agents.map((agent) => (
            <MenuItem key={agent.id} onSelect={() => attempt(addAgent(worktree, agent, offer))}>
              <AgentMark {...agent} />
              <span className="truncate">{agent.name}</span>
              <span className="push muted small">{agent.kind}</span>
            </MenuItem>
          ))}
        </MenuGroup>
      ),
  );
}
