-- A piece of work. One without a title is named after the branch of its first attempt.
CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    title TEXT,
    prompt TEXT,
    -- The rest of the NewTask that it was started with, in JSON.
    options TEXT
);

CREATE TABLE attempts (
    worktree_id TEXT PRIMARY KEY REFERENCES worktrees (id) ON DELETE CASCADE,
    task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE
);

INSERT INTO tasks (id, project_id)
SELECT worktrees.id, project_id FROM worktrees JOIN projects ON projects.id = project_id
WHERE worktrees.path != projects.path AND state != 'creating'
ORDER BY worktrees.rowid;

INSERT INTO attempts SELECT id, id FROM tasks;
