-- Worktrees in which auto-approval is switched off.
CREATE TABLE approval_off (
    worktree_id TEXT PRIMARY KEY
) WITHOUT ROWID;

-- `data` is a Decision of auto-approval as JSON.
CREATE TABLE decisions (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    data TEXT NOT NULL
);
