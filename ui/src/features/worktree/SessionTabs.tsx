import { Plus, X } from "lucide-react";
import type { ComponentProps } from "react";
import { useShallow } from "zustand/react/shallow";
import { useLive } from "../../api";
import { useSaved, useSavedFact } from "../../api/saved";
import type { Worktree } from "../../api/types";
import { IconButton } from "../../kit/Button";
import { Menu } from "../../kit/Menu";
import { Tab, Tabs } from "../../kit/Tabs";
import { attempt } from "../../kit/toasts";
import { AgentMark } from "../../model/AgentMark";
import { type Action, ActionItems, run, titleWithKey } from "../../model/action";
import { agentName, isTerminalKey } from "../../model/agents";
import { StateIcon, StatusIcon } from "../../model/StateIcon";
import {
  CHANGES_TAB,
  FILES_TAB,
  hasFirstDraft,
  movableTabs,
  partsOfTab,
  START_TAB,
  select,
  TERMINAL_TAB,
} from "../../model/selection";
import { isAgent } from "../../model/sessions";
import { closePanelTab, moveTab } from "../../model/tabs";
import { AgentItems } from "../agents/AgentItems";
import { TabTools } from "../agents/TabTools";
import { openEarlier } from "../chat/actions";
import { showFiles } from "../files/actions";
import { closeSession, newChat, newShell, renameSession } from "../sessions/actions";
import { showChanges, showTerminal } from "./actions";
import { PANELS } from "./panels";

const FIXED_TABS: [id: string, label: string, show: Action][] = [
  [TERMINAL_TAB, "Terminal", showTerminal],
  [FILES_TAB, "Files", showFiles],
  [CHANGES_TAB, "Changes", showChanges],
];
const DRAGGED = "application/x-autosteer-tab";

function MovableTab({ id, selected }: { id: string; selected: boolean }) {
  const { panel: name, sessionId } = partsOfTab(id);
  const session = useLive((live) => live.sessions[sessionId]);
  if (!session) return null;
  const panel = PANELS[name];
  const title = panel ? `${panel.title}: ${session.name}` : session.name;
  const close = () =>
    panel ? closePanelTab(session.worktree_id, id) : attempt(closeSession(session));
  const frame: ComponentProps<"div"> = {
    draggable: true,
    onDragStart: ({ dataTransfer }) => dataTransfer.setData(DRAGGED, id),
    onDragOver: (event) => event.dataTransfer.types.includes(DRAGGED) && event.preventDefault(),
    onDrop: ({ dataTransfer }) => moveTab(session.worktree_id, dataTransfer.getData(DRAGGED), id),
    onDoubleClick: () => run(renameSession, { session }),
    onAuxClick: ({ button }) => button === 1 && close(),
  };
  return (
    <Tab
      title={title}
      selected={selected}
      frame={frame}
      onSelect={() => select(session.worktree_id, id)}
      after={<IconButton icon={X} label={`Close ${title}`} onClick={close} />}
    >
      {panel ? <panel.icon /> : <StateIcon session={session} />}
      {!panel && isAgent(session) && <AgentMark id={session.agent} name={agentName(session)} />}
      <span className="truncate">{title}</span>
    </Tab>
  );
}

export function SessionTabs({ worktree, tab }: { worktree: Worktree; tab: string }) {
  useSaved(`order:${worktree.id}`);
  const first = isTerminalKey(useSaved(`agent:${worktree.project_id}`))
    ? "New terminal"
    : "New chat";
  const hasDraft = useSavedFact(() => hasFirstDraft(worktree.id));
  const tabs = useLive(useShallow((live) => movableTabs(live, worktree.id)));
  return (
    <Tabs label="Sessions">
      <div
        className="session-tabs"
        onWheel={(event) => event.currentTarget.scrollBy(event.deltaY, 0)}
      >
        {(tabs.length === 0 || hasDraft || tab === START_TAB) && (
          <Tab selected={tab === START_TAB} onSelect={() => select(worktree.id, START_TAB)}>
            <StatusIcon status="idle" />
            {tabs.length ? "Draft" : first}
          </Tab>
        )}
        {tabs.map((id) => (
          <MovableTab key={id} id={id} selected={id === tab} />
        ))}
      </div>
      {!worktree.missing && (
        <Menu trigger={<IconButton icon={Plus} label="New session" />}>
          <ActionItems actions={[newChat, newShell]} />
          <AgentItems worktree={worktree} />
          <ActionItems actions={[openEarlier]} />
        </Menu>
      )}
      <span className="push" />
      {!worktree.missing && <TabTools worktree={worktree} tab={tab} />}
      {FIXED_TABS.map(([id, label, show]) => (
        <Tab key={id} title={titleWithKey(show)} selected={tab === id} onSelect={() => run(show)}>
          <show.icon /> {label}
        </Tab>
      ))}
    </Tabs>
  );
}
