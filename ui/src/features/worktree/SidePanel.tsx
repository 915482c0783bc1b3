import { Maximize2, MessageSquare } from "lucide-react";
import { save, useSaved } from "../../api/saved";
import type { SessionInfo, Worktree } from "../../api/types";
import { Boundary } from "../../kit/Boundary";
import { IconButton } from "../../kit/Button";
import { Empty } from "../../kit/Empty";
import { useMediaQuery } from "../../kit/hooks";
import { Splitter } from "../../kit/Splitter";
import { Tab, Tabs } from "../../kit/Tabs";
import { run } from "../../model/action";
import { type Ability, can, programCan } from "../../model/agents";
import { useOffer } from "../../model/offer";
import { CHANGES_TAB, FILES_TAB, partsOfTab } from "../../model/selection";
import { maximize } from "../../model/tabs";
import { showChanges } from "./actions";
import { ChangesView, PANELS } from "./panels";

interface Props {
  worktree: Worktree;
  tab: string;
  session?: SessionInfo;
}

export function SidePanel({ worktree, tab, session }: Props) {
  const usualWidth = useMediaQuery("(min-width: 1800px)") ? 620 : 418;
  const width = useSaved("panelWidth") ?? usualWidth;
  const { offer } = useOffer(worktree.project_id);
  const isThere = (ability: Ability) =>
    session ? programCan(session, ability) : offer?.chats.some((agent) => can(agent, ability));
  const panels = Object.entries(PANELS).filter(([, { needs }]) => !needs || isThere(needs));
  const wanted = useSaved("panel");
  const shown = panels.find(([id]) => id === wanted)?.[0] ?? CHANGES_TAB;
  const panel = PANELS[shown];
  if (tab === CHANGES_TAB || tab === FILES_TAB || partsOfTab(tab).panel) return null;
  const titles = [
    [CHANGES_TAB, worktree.files ? `Changes ${worktree.files}` : "Changes"],
    ...panels.map(([id, { title }]) => [id, title]),
  ] as [string, string][];
  return (
    <>
      <Splitter
        label="Side panel width"
        side="right"
        width={width}
        min={330}
        max={900}
        onResize={(to) => save("panelWidth", to)}
      />
      <aside className="side-panel" aria-label="Side panel" style={{ width }}>
        <header className="row">
          <Tabs label="Panels">
            {titles.map(([id, title]) => (
              <Tab key={id} selected={id === shown} onSelect={() => save("panel", id)}>
                {title}
              </Tab>
            ))}
          </Tabs>
          <IconButton
            className="push"
            icon={Maximize2}
            label="Open as a tab"
            disabled={panel && !session}
            onClick={() => (panel && session ? maximize(shown, session) : run(showChanges))}
          />
        </header>
        <Boundary key={`${worktree.id}:${shown}:${panel && session?.id}`}>
          {!panel ? (
            <ChangesView worktree={worktree} />
          ) : session ? (
            <panel.View session={session} />
          ) : (
            <Empty icon={MessageSquare} title="No session in view">
              Pick a session's tab, or start one.
            </Empty>
          )}
        </Boundary>
      </aside>
    </>
  );
}
