-- A worktree's last landing or update, which can be undone, and one that is under way.
-- `change` is a BranchChange as JSON.
CREATE TABLE branch_changes (
    worktree_id TEXT NOT NULL REFERENCES worktrees (id) ON DELETE CASCADE,
    finished INTEGER NOT NULL,
    change TEXT NOT NULL,
    PRIMARY KEY (worktree_id, finished)
);
