-- Edits that are not saved yet. `draft` is a FileDraft as JSON.
CREATE TABLE file_drafts (
    worktree_id TEXT NOT NULL REFERENCES worktrees (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    edition TEXT NOT NULL,
    draft TEXT NOT NULL,
    PRIMARY KEY (worktree_id, path)
);
