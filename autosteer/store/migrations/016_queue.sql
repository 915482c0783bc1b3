-- A task's TaskRecord, in JSON. Its attempts are in there, since a queued one has no worktree yet.
ALTER TABLE tasks ADD COLUMN data TEXT NOT NULL DEFAULT '{}';

UPDATE tasks SET data = json_object(
    'position', rowid,
    'attempts', json_array(json_object('worktree_id', id))
);

DROP TABLE attempts;

-- One row: whether the queue is paused, and what was added to today's budget.
CREATE TABLE queue (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    data TEXT NOT NULL
);

CREATE INDEX usage_of_worktrees ON usage (worktree_id);
