-- A tool call gets the category that picks its view. Its words stay, so the index is left alone.
DROP TRIGGER search_before_update;
DROP TRIGGER search_after_update;

UPDATE items SET data = json_set(data, '$.category', CASE
    WHEN json_extract(data, '$.name') = 'Read' THEN 'read'
    WHEN json_extract(data, '$.name') IN ('Edit', 'MultiEdit', 'Write') THEN 'edit'
    WHEN json_extract(data, '$.name') = 'Bash' THEN 'execute'
    WHEN json_extract(data, '$.name') IN ('Glob', 'Grep') THEN 'search'
    WHEN json_extract(data, '$.name') IN ('WebFetch', 'WebSearch') THEN 'fetch'
    WHEN json_extract(data, '$.name') IN ('Agent', 'Task') THEN 'delegate'
    WHEN json_extract(data, '$.name') IN ('AskUserQuestion', 'ExitPlanMode') THEN 'ask'
    WHEN json_extract(data, '$.name') IN ('TodoWrite', 'TaskCreate', 'TaskUpdate', 'TaskList', 'TaskGet')
        THEN 'todo'
    ELSE 'other' END)
WHERE kind = 'tool' AND json_valid(data);

CREATE TRIGGER search_before_update BEFORE UPDATE ON items WHEN NOT old.open BEGIN
    INSERT INTO search (search, rowid, words)
    SELECT 'delete', * FROM searchable WHERE position = old.position;
END;
CREATE TRIGGER search_after_update AFTER UPDATE ON items WHEN NOT new.open BEGIN
    INSERT INTO search (rowid, words) SELECT * FROM searchable WHERE position = new.position;
END;
