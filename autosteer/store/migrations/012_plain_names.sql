ALTER TABLE worktrees RENAME COLUMN landed TO merged_commits;
ALTER TABLE worktrees RENAME COLUMN birthmark TO identity;

-- It is a Trashing, as JSON.
ALTER TABLE trash RENAME COLUMN parking TO trashing;
UPDATE trash SET trashing = json_remove(
    json_set(
        trashing,
        '$.trashed_folder', json_extract(trashing, '$.parked_folder'),
        '$.trashed_git_dir', json_extract(trashing, '$.parked_git_dir')
    ),
    '$.parked_folder',
    '$.parked_git_dir'
);
