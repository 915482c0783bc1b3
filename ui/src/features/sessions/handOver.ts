import { call } from "../../api";
import type { Input } from "../../api/commands";
import type { Worktree } from "../../api/types";
import { inTrust } from "../projects/TrustDialog";
import { showWhenListed } from "./actions";

/** Sends something to the worktree's agent, and goes there. */
export async function handOver(
  worktree: Worktree,
  what: Omit<Input<"worktree.handOver">, "worktree_id">,
) {
  const wanted = { worktree_id: worktree.id, ...what };
  await showWhenListed(await inTrust(worktree, () => call("worktree.handOver", wanted)));
}
