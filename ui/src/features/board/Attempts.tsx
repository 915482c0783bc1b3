/** A task's attempts, side by side. */

import { Columns2, X } from "lucide-react";
import type { ReactNode } from "react";
import { call, useLive } from "../../api";
import type { Attempt, SessionInfo, Task, Worktree } from "../../api/types";
import { Button, IconButton } from "../../kit/Button";
import { Callout, WithCode } from "../../kit/Callout";
import { formatCost, formatDuration, plural } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { DiffStat } from "../../kit/indicators";
import { Menu, MenuItem } from "../../kit/Menu";
import { scrollsByKey } from "../../kit/scrolling";
import { attempt, showToast } from "../../kit/toasts";
import { CHANGES_TAB, select } from "../../model/selection";
import { StageIcon, stageLabel } from "../../model/tasks";
import { compareWith } from "../changes/comparison";
import { showCheck } from "../checks/actions";
import { CheckBadge } from "../checks/CheckBadge";
import { withTrust } from "../projects/TrustDialog";
import { restoreWorktree } from "../trash/actions";

interface Column {
  own: Attempt;
  worktree?: Worktree;
  session?: SessionInfo;
}

const ROWS: Record<string, (column: Column) => ReactNode> = {
  Stage: ({ own }) => (
    <span className="row">
      <StageIcon standing={own} /> {own.status || stageLabel(own.stage)}
    </span>
  ),
  Check: ({ own, worktree }) =>
    worktree?.check || worktree?.checking ? (
      <span className="row wrap">
        <CheckBadge worktree={worktree} />
        {own.fixes > 0 && (
          <span className="muted small">after {plural(own.fixes, "fix", "fixes")}</span>
        )}
      </span>
    ) : (
      <Button onClick={() => attempt(showCheck(own.worktree_id, true))}>Run</Button>
    ),
  Changes: ({ worktree }) =>
    worktree && (
      <>
        {plural(worktree.files, "file")} {worktree.files > 0 && <DiffStat {...worktree} />}
      </>
    ),
  "Time, cost": ({ own: { seconds, cost_usd } }) =>
    `${formatDuration(seconds)} · ${cost_usd === null ? "no known price" : formatCost(cost_usd)}`,
  "Its summary": ({ session }) => (
    <p ref={scrollsByKey} className="verbatim summary">
      <WithCode text={session?.last_message ?? ""} />
    </p>
  ),
};

const intoSight = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

function showDiff(one: Attempt, other?: Attempt) {
  compareWith(one.worktree_id, other ? `worktree:${other.worktree_id}` : "parent");
  select(one.worktree_id, CHANGES_TAB);
}

async function keepOnly({ id, project_id, attempts }: Task, kept: Attempt) {
  const wanted = { id, attempt: kept.worktree_id, confirmed: true };
  await withTrust(project_id, null, () => call("task.keep", wanted));
  const others = attempts.filter((each) => each !== kept);
  const undo = async () => {
    for (const { worktree_id } of others) await restoreWorktree(worktree_id);
  };
  showToast({
    message: `Kept ${kept.branch}, and trashed ${plural(others.length, "attempt")}`,
    undo,
  });
}

export function Attempts({ task, onClose }: { task: Task; onClose: () => void }) {
  const { attempts, planned } = task;
  const worktrees = useLive((live) => live.worktrees);
  const sessions = useLive((live) => live.sessions);
  const { pending, problem, submit } = useSubmit();
  const columns = attempts.map((own) => ({
    own,
    worktree: worktrees[own.worktree_id],
    session: sessions[own.session ?? ""],
  }));
  const pairs = attempts.flatMap((one, at) =>
    attempts.slice(at + 1).map((other) => [one, other] as const),
  );
  const waiting = planned.length ? `, and ${planned.length} still to start` : "";
  return (
    <section ref={intoSight} className="attempts" aria-label={`Attempts of ${task.title}`}>
      <header className="row">
        <h2 className="truncate">{task.title}</h2>
        <span className="muted truncate">
          {plural(attempts.length, "attempt")} from the same commit{waiting}
        </span>
        <span className="push" />
        {pairs.length > 0 && (
          <Menu trigger={<Button icon={Columns2}>Diff two attempts</Button>}>
            {pairs.map(([one, other]) => (
              <MenuItem
                key={one.worktree_id + other.worktree_id}
                onSelect={() => showDiff(one, other)}
              >
                {one.branch} against {other.branch}
              </MenuItem>
            ))}
          </Menu>
        )}
        <IconButton icon={X} label="Close the attempts" onClick={onClose} />
      </header>
      <Callout problem={problem} />
      <div className="attempts-table">
        <table>
          <thead>
            <tr>
              <td />
              {columns.map(({ own, session }) => (
                <th key={own.worktree_id} scope="col" title={own.branch ?? undefined}>
                  {session?.preset_name ?? own.branch} <span className="muted">{own.model}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {Object.entries(ROWS).map(([name, cell]) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {columns.map((column) => (
                  <td key={column.own.worktree_id}>{cell(column)}</td>
                ))}
              </tr>
            ))}
            <tr>
              <td />
              {attempts.map((own) => (
                <td key={own.worktree_id}>
                  <span className="row wrap">
                    <Button onClick={() => showDiff(own)}>Review</Button>
                    <Button disabled={pending} onClick={() => submit(() => keepOnly(task, own))}>
                      Keep this
                    </Button>
                  </span>
                </td>
              ))}
            </tr>
          </tbody>
        </table>
      </div>
    </section>
  );
}
