import { useEffect, useState } from "react";
import { useLive } from "../../api";
import { useSubmit } from "../../kit/hooks";

/** A refusal because another push is under way goes when that ends, and the list is read again. */
export function usePushSubmit(worktreeId: string, reload: () => unknown) {
  const submitting = useSubmit();
  const isPushing = useLive((live) =>
    Object.values(live.jobs).some(
      ({ state, kind, worktree_id }) =>
        state === "running" && worktree_id === worktreeId && (kind === "push" || kind === "pull"),
    ),
  );
  const { problem } = submitting;
  const [outdated, setOutdated] = useState<typeof problem>();
  if (problem?.code === "pushing" && !isPushing && problem !== outdated) setOutdated(problem);
  const isOver = !!problem && problem === outdated;
  useEffect(() => {
    if (isOver) reload();
  }, [isOver, reload]);
  return { ...submitting, problem: isOver ? null : problem };
}
