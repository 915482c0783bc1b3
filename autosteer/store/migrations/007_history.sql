-- A squash is now proved from git, so its result is no longer stored.
-- `own_branch` is the branch that we made for the worktree, whichever it has checked out.
-- An empty one is found out from git, since the agent may have checked out one of the user's.
ALTER TABLE worktrees RENAME COLUMN landed_as TO own_branch;
UPDATE worktrees SET own_branch = CASE WHEN branched_at IS NOT NULL THEN '' END;

-- A list of FormerParent as JSON.
ALTER TABLE worktrees ADD COLUMN former_parents TEXT NOT NULL DEFAULT '[]';

-- Where HEAD and the index stood at each end of a step, as a Standing in JSON.
ALTER TABLE steps ADD COLUMN git_before TEXT;
ALTER TABLE steps ADD COLUMN git_after TEXT;
