-- Lines that were commented on. `data` is a Spot as JSON, and `content` the file in which its
-- numbers hold; null until that is known.
CREATE TABLE comment_spots (
    id TEXT PRIMARY KEY,
    worktree_id TEXT NOT NULL REFERENCES worktrees (id) ON DELETE CASCADE,
    data TEXT NOT NULL,
    content TEXT
);
CREATE INDEX comment_spots_of_worktree ON comment_spots (worktree_id);

-- One that was deleted or sent stays for a while, so that it can be brought back.
CREATE TABLE comments (
    id TEXT PRIMARY KEY,
    spot_id TEXT NOT NULL REFERENCES comment_spots (id) ON DELETE CASCADE,
    text TEXT NOT NULL,
    revision INTEGER NOT NULL,
    removed_at REAL
);
CREATE INDEX comments_of_spot ON comments (spot_id);

-- The page used to keep a worktree's comments as one list.
CREATE TEMP VIEW listed AS
SELECT worktrees.id || '-' || note.key AS id, worktrees.id AS worktree_id, note.value AS note
FROM worktrees
JOIN ui_state ON ui_state.key = 'comments:' || worktrees.id
JOIN json_each(ui_state.value) AS note
WHERE note.type = 'object';

INSERT INTO comment_spots
SELECT id, worktree_id, json_set(json_remove(note, '$.text'), '$.id', id), NULL FROM listed;
INSERT INTO comments SELECT id, id, json_extract(note, '$.text'), 0, NULL FROM listed;

DROP VIEW listed;
DELETE FROM ui_state WHERE key GLOB 'comments:*';
