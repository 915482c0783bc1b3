import { Trash2, X } from "lucide-react";
import { call, useLive } from "../../api";
import { failedWith } from "../../api/failure";
import type { TrashItem } from "../../api/types";
import { useQuery } from "../../api/useQuery";
import { Button, IconButton } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { confirm } from "../../kit/Dialog";
import { Empty } from "../../kit/Empty";
import { formatBytes, formatDuration, listed, plural } from "../../kit/format";
import { useSubmit } from "../../kit/hooks";
import { VirtualList } from "../../kit/VirtualList";
import { ActionButton } from "../../model/action";
import { PageFrame } from "../../model/pages";
import { projectName, select } from "../../model/selection";
import { cleanUp, restoreWorktree } from "./actions";
import "./trash.css";

const atRisk = ({ unmerged, ignored }: TrashItem) => [
  ...unmerged,
  ...(ignored.length ? [`ignored files (${listed(ignored)})`] : []),
];

function fate(item: TrashItem): string {
  if (item.expired) return "Only what exists nowhere else is kept";
  const left = Math.round((item.expires_at - Date.now() / 1000) / 86_400);
  const days = plural(Math.max(1, left), "day");
  const isKept = atRisk(item).length && !item.only_checkpoint;
  return isKept ? `Dependencies and copies go in ${days}` : `Deleted in ${days}`;
}

export function TrashPage() {
  const projects = useLive((live) => live.projects);
  const worktrees = useLive((live) => Object.keys(live.worktrees).length);
  // Measuring a large folder takes a moment, so the list does not wait for it.
  const measured = useQuery("trash.list", { sizes: true }, worktrees);
  // Measuring also expires what is due and looks at the rest afresh, so the list is read again.
  const found = measured.data?.map((item) => atRisk(item).length);
  const quick = useQuery("trash.list", { sizes: false }, `${worktrees} ${found}`);
  const { pending, problem, submit } = useSubmit();
  const items = quick.data ?? [];
  const sizeOf = ({ worktree_id }: TrashItem) =>
    measured.data?.find((item) => item.worktree_id === worktree_id)?.size ?? 0;
  const total = items.reduce((sum, item) => sum + sizeOf(item), 0);

  const restore = async ({ worktree_id }: TrashItem) => {
    await restoreWorktree(worktree_id);
    select(worktree_id);
  };
  const destroy = async (doomed: TrashItem[]) => {
    const worktree_ids = doomed.map(({ worktree_id }) => worktree_id);
    const title = `Delete ${doomed.length > 1 ? plural(doomed.length, "worktree") : doomed[0]?.name}?`;
    try {
      return await call("trash.empty", { worktree_ids });
    } catch (error) {
      // The server looks at each again, and words what would be lost.
      if (!failedWith(error, "needs_consent")) throw error;
      quick.reload();
      if (!(await confirm(title, error.message, "Delete for good"))) return;
    }
    await call("trash.empty", { worktree_ids, confirmed: true }).finally(quick.reload);
  };

  return (
    <PageFrame
      title="Trash"
      icon={Trash2}
      tools={
        items.length > 0 && (
          <>
            {total > 0 && <span className="muted small">{formatBytes(total)}</span>}
            <Button disabled={pending} onClick={() => submit(() => destroy(items))}>
              Empty trash…
            </Button>
          </>
        )
      }
    >
      <div className="trash fill">
        <Callout problem={problem ?? quick.problem} />
        {quick.data?.length === 0 ? (
          <Empty
            icon={Trash2}
            title="The trash is empty"
            actions={<ActionButton action={cleanUp} />}
          >
            A removed worktree waits here, whole, for 14 days. What exists nowhere else stays until
            you delete it.
          </Empty>
        ) : (
          <VirtualList id="trash" label="Removed worktrees" rows={items}>
            {(item) => (
              <div key={item.worktree_id} className="trash-item row">
                <div className="fill">
                  <p className="row">
                    <b className="truncate">{item.name}</b>
                    <span className="muted small nowrap">
                      {projectName(projects, item.project_id)} · removed{" "}
                      {formatDuration(Date.now() / 1000 - item.removed_at)} ago
                    </span>
                  </p>
                  <p
                    className={`small truncate ${atRisk(item).length ? "amber" : "muted"}`}
                    title={atRisk(item).join("; ")}
                  >
                    {atRisk(item).join("; ") || "Nothing unmerged"}
                  </p>
                </div>
                <div className="fate muted small nowrap">
                  {!item.only_checkpoint && (
                    <p>{sizeOf(item) ? formatBytes(sizeOf(item)) : "Measuring…"}</p>
                  )}
                  <p>{fate(item)}</p>
                </div>
                <Button disabled={pending} onClick={() => submit(() => restore(item))}>
                  Restore
                </Button>
                <IconButton
                  icon={X}
                  label={`Delete ${item.name} for good`}
                  disabled={pending}
                  onClick={() => submit(() => destroy([item]))}
                />
              </div>
            )}
          </VirtualList>
        )}
      </div>
    </PageFrame>
  );
}
