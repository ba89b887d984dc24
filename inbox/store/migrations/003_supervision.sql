-- What stands in for the person on a question, and what it decided.
CREATE TABLE rounds (
    question INTEGER PRIMARY KEY REFERENCES questions ON DELETE CASCADE,
    process TEXT NOT NULL,
    stage TEXT NOT NULL,  -- countdown, away, reviewing, or empty
    due_at REAL NOT NULL,
    verdict TEXT NOT NULL DEFAULT '',  -- continue, complete, away
    instruction TEXT NOT NULL DEFAULT '',
    report_mark TEXT NOT NULL DEFAULT '',  -- hashes, by which a repeated round is known
    advice_mark TEXT NOT NULL DEFAULT '',
    unread INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX rounds_unread ON rounds (question) WHERE unread;

-- The last run of each check.
CREATE TABLE check_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    folder TEXT NOT NULL,
    identity TEXT NOT NULL,  -- JSON: the check's name and command
    question INTEGER REFERENCES questions ON DELETE CASCADE,  -- so that its output is deleted with history
    process TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    started_at REAL NOT NULL,
    exit_code INTEGER,
    output TEXT NOT NULL DEFAULT '',
    UNIQUE (folder, identity)
);
