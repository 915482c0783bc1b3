/** The paths of a worktree's files. They are sent again only once they have changed. */

import { useEffect } from "react";
import { create } from "zustand";
import { call, useLive } from "../../api";
import { type Problem, toProblem } from "../../api/failure";

interface Listed {
  paths?: string[];
  digest?: string;
  problem?: Problem;
  /** That of the worktree when they were asked for. */
  revision?: number;
}

const KEPT = 4;
const NOTHING: Listed = {};

const useListings = create<{ held: Map<string, Listed> }>(() => ({ held: new Map() }));
const underWay = new Set<string>();

async function load(worktree_id: string, revision: number) {
  const before = useListings.getState().held.get(worktree_id);
  if (before?.revision === revision || underWay.has(worktree_id)) return;
  underWay.add(worktree_id);
  let listed: Listed;
  try {
    const changed = await call("file.list", { worktree_id, known: before?.digest });
    listed = { paths: before?.paths, digest: before?.digest, ...changed, revision };
  } catch (error) {
    listed = { problem: toProblem(error) };
  }
  underWay.delete(worktree_id);
  useListings.setState(({ held }) => {
    const others = [...held].filter(([id]) => id !== worktree_id).slice(1 - KEPT);
    return { held: new Map([...others, [worktree_id, listed]]) };
  });
}

/** With no id, it asks for nothing. */
export function useListing(worktreeId = "") {
  const revision = useLive((live) => live.worktrees[worktreeId]?.revision);
  const listed = useListings(({ held }) => held.get(worktreeId) ?? NOTHING);
  // An answer that is behind by the time that it arrives is followed by another question.
  useEffect(() => {
    if (revision !== undefined) load(worktreeId, revision);
  }, [worktreeId, revision, listed.revision]);
  return listed;
}
