import { Maximize2 } from "lucide-react";
import { useState } from "react";
import { run, titleWithKey } from "../actions/action";
import { save, useSaved } from "../api/saved";
import type { Worktree } from "../api/types";
import { Boundary } from "../kit/Boundary";
import { IconButton } from "../kit/Button";
import { Splitter } from "../kit/Splitter";
import { Tab, Tabs } from "../kit/Tabs";
import { changesPanel, PANELS } from "./panels";

export function SidePanel({ worktree, tab }: { worktree: Worktree; tab: string }) {
  const width = useSaved("panelWidth") ?? 418;
  const [shown, setShown] = useState(changesPanel);
  if (shown.id === tab) return null;
  return (
    <>
      <Splitter
        label="Side panel width"
        side="right"
        width={width}
        min={300}
        max={900}
        onResize={(to) => save("panelWidth", to)}
      />
      <aside className="side-panel" aria-label="Side panel" style={{ width }}>
        <header className="row">
          <Tabs label="Panels">
            {PANELS.map((panel) => (
              <Tab key={panel.id} selected={panel === shown} onSelect={() => setShown(panel)}>
                {panel.title(worktree)}
              </Tab>
            ))}
          </Tabs>
          <IconButton
            className="push"
            icon={Maximize2}
            label="Open as a tab"
            title={titleWithKey(shown.expand)}
            onClick={() => run(shown.expand)}
          />
        </header>
        <Boundary key={`${worktree.id}:${shown.id}`}>
          <shown.View worktree={worktree} />
        </Boundary>
      </aside>
    </>
  );
}
