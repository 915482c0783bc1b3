import { Globe, Play, Settings2 } from "lucide-react";
import { call } from "../../api";
import { openLink } from "../../api/bridge";
import type { Worktree } from "../../api/types";
import { Button, IconButton } from "../../kit/Button";
import { Menu, MenuItem } from "../../kit/Menu";
import { attempt } from "../../kit/toasts";
import { ActionButton, run } from "../../model/action";
import { usePorts } from "../../model/ports";
import { useProjectOptions } from "../../model/projectOptions";
import { setUpProject } from "../projects/actions";
import { inTrust } from "../projects/TrustDialog";
import { showWhenListed } from "../sessions/actions";
import { canMerge, mergeWorktree, showPull } from "./actions";
import { PullBadge } from "./pulls";
import "./merging.css";

const PORTS_SHOWN = 3;

function Listening({ worktree }: { worktree: Worktree }) {
  return usePorts(worktree.id)
    .slice(0, PORTS_SHOWN)
    .map((port) => (
      <Button
        key={port}
        tone="quiet"
        icon={Globe}
        title={`Open localhost:${port}`}
        onClick={() => attempt(openLink(`http://localhost:${port}/`))}
      >
        :{port}
      </Button>
    ));
}

function RunMenu({ worktree }: { worktree: Worktree }) {
  const commands = useProjectOptions(worktree.project_id)?.runCommands ?? [];
  const start = async (name: string) => {
    const wanted = { worktree_id: worktree.id, name };
    await showWhenListed(await inTrust(worktree, () => call("worktree.run", wanted)));
  };
  return (
    <Menu trigger={<IconButton icon={Play} label="Run" />}>
      {commands.map(({ name, command }) => (
        <MenuItem key={name} onSelect={() => attempt(start(name))}>
          <Play />
          <span className="nowrap">{name}</span>
          <code className="muted truncate">{command}</code>
        </MenuItem>
      ))}
      <MenuItem onSelect={() => run(setUpProject)}>
        <Settings2 />
        {commands.length ? "Edit commands…" : "Add a Run command…"}
      </MenuItem>
    </Menu>
  );
}

export function RunButtons({ worktree }: { worktree: Worktree }) {
  if (worktree.missing) return null;
  return (
    <>
      <Listening worktree={worktree} />
      <RunMenu worktree={worktree} />
    </>
  );
}

export function MergeButtons({ worktree }: { worktree: Worktree }) {
  if (!canMerge(worktree)) return null;
  return (
    <>
      {worktree.pull ? (
        <Button title={showPull.title} onClick={() => run(showPull)}>
          <PullBadge pull={worktree.pull} />
        </Button>
      ) : (
        worktree.branch && (
          <ActionButton action={showPull} aria-label="Pull request">
            <span className="when-wide">Pull request</span>
          </ActionButton>
        )
      )}
      <ActionButton action={mergeWorktree}>Merge</ActionButton>
    </>
  );
}
