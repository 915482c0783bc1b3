import { Plus, X } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { type Action, ActionItems, run, titleWithKey } from "../actions/action";
import { PresetItems } from "../agents/presets";
import { TabTools } from "../agents/TabTools";
import { useLive } from "../api";
import type { Worktree } from "../api/types";
import { CHANGES_TAB, START_TAB, select, sessionsOf, TERMINAL_TAB } from "../app/selection";
import { IconButton } from "../kit/Button";
import { Menu } from "../kit/Menu";
import { Tab, Tabs } from "../kit/Tabs";
import { attempt } from "../kit/toasts";
import { closeSession, newChat, newShell } from "../sessions/actions";
import { StateIcon, StatusIcon } from "../sessions/StateIcon";
import { showChanges, showTerminal } from "./actions";

const FIXED_TABS: [id: string, label: string, show: Action][] = [
  [TERMINAL_TAB, "Terminal", showTerminal],
  [CHANGES_TAB, "Changes", showChanges],
];

export function SessionTabs({ worktree, tab }: { worktree: Worktree; tab: string }) {
  const sessions = useLive(useShallow((live) => sessionsOf(live, worktree.id)));
  return (
    <Tabs label="Sessions">
      <div className="session-tabs">
        {sessions.length === 0 && (
          <Tab selected={tab === START_TAB} onSelect={() => select(worktree.id, START_TAB)}>
            <StatusIcon status="idle" /> New chat
          </Tab>
        )}
        {sessions.map((session) => (
          <Tab
            key={session.id}
            title={session.name}
            selected={tab === session.id}
            onSelect={() => select(worktree.id, session.id)}
            after={
              <IconButton
                icon={X}
                label={`Close ${session.name}`}
                onClick={() => attempt(closeSession(session))}
              />
            }
          >
            <StateIcon session={session} />
            <span className="truncate">{session.name}</span>
          </Tab>
        ))}
      </div>
      {!worktree.missing && (
        <Menu trigger={<IconButton icon={Plus} label="New session" />}>
          <ActionItems actions={[newChat, newShell]} />
          <PresetItems worktree={worktree} />
        </Menu>
      )}
      <span className="push" />
      <TabTools worktree={worktree} tab={tab} />
      {FIXED_TABS.map(([id, label, show]) => (
        <Tab key={id} title={titleWithKey(show)} selected={tab === id} onSelect={() => run(show)}>
          <show.icon /> {label}
        </Tab>
      ))}
    </Tabs>
  );
}
