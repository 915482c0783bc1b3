import { useEffect, useState } from "react";
import { call, useLive } from "../../api";
import type { Uncommitted } from "../../api/types";
import { TextArea, Tick } from "../../kit/Form";
import { listed, plural } from "../../kit/format";
import { attempt } from "../../kit/toasts";
import { useCommitMessage } from "../changes/CommitDialog";
import { Dependencies } from "../changes/Dependencies";

/** The offer to commit what is uncommitted in these worktrees, before it would be left behind. */
export function useCommitFirst(ids: string[]) {
  const key = useLive((live) => ids.map((id) => `${id}:${live.worktrees[id]?.revision}`).join());
  const [found, setFound] = useState<{ of: string; files: Uncommitted[][] }>();
  const [wanted, setWanted] = useState(true);
  useEffect(() => {
    let current = true;
    const lists = ids.map((worktree_id) => call("worktree.uncommitted", { worktree_id }));
    const note = (files: Uncommitted[][]) => current && setFound({ of: ids.join(), files });
    attempt(Promise.all(lists).then(note));
    return () => {
      current = false;
    };
  }, [key]);
  const files = found?.files.flat() ?? [];
  const paths = files.map(({ path }) => path);
  const shownIn = (id: string) =>
    (found?.files[ids.indexOf(id)] ?? []).map(({ path, old_path, stamp }) => ({
      path,
      old_path,
      stamp,
    }));
  const commits = wanted && paths.length > 0;
  const worded = commits && ids.length === 1;
  const [message, setMessage] = useCommitMessage(ids[0] ?? "", worded);
  const input = { confirmed: true, leave_uncommitted: !commits, message: worded ? message : null };
  const ready = found?.of === ids.join() && !(worded && !message.trim());
  return { files, paths, wanted, setWanted, worded, message, setMessage, input, ready, shownIn };
}

export function CommitFirst({ state }: { state: ReturnType<typeof useCommitFirst> }) {
  const { files, paths, wanted, setWanted, worded, message, setMessage } = state;
  if (paths.length === 0) return null;
  return (
    <>
      <Tick checked={wanted} onChange={setWanted}>
        <span className="nowrap">Commit {plural(paths.length, "uncommitted file")} first</span>
        <span className="muted small truncate" title={listed(paths, 30)}>
          {listed(paths)}
        </span>
      </Tick>
      {worded && (
        <TextArea
          label="Commit message"
          rows={2}
          value={message}
          onChange={(event) => setMessage(event.target.value)}
        />
      )}
      {wanted && <Dependencies files={files} />}
    </>
  );
}
