import { call } from "../../api";
import type { Item } from "../../api/types";
import { addToDraft } from "../composer/drafts";
import { showWhenListed } from "../sessions/actions";
import { wholeOf } from "./context";

/** A fork from a prompt starts with that prompt as its draft, ready to be put differently. */
export async function forkChat(id: string, from?: Item, worktreeId?: string) {
  const fork = await call("chat.fork", { id, item_id: from?.id, worktree_id: worktreeId });
  if (from?.kind === "prompt") addToDraft(fork.id, await wholeOf(id, from));
  await showWhenListed(fork);
}
