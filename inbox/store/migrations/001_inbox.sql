-- Times are Unix seconds. Statements end with a semicolon at the end of a line.

-- A process holds a file lock for as long as it lives; rows whose lock is free get deleted.
CREATE TABLE processes (
    id TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    pid INTEGER NOT NULL,
    port INTEGER NOT NULL,  -- its doorbell
    version TEXT NOT NULL
);

CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    process TEXT NOT NULL REFERENCES processes ON DELETE CASCADE,
    conversation TEXT NOT NULL,
    project TEXT NOT NULL,
    client TEXT NOT NULL,
    number INTEGER NOT NULL
);

CREATE TABLE projects (
    path TEXT PRIMARY KEY,
    client TEXT NOT NULL,  -- the last one that asked
    asked_at REAL NOT NULL
);

CREATE TABLE questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    asked_at REAL NOT NULL,
    project TEXT NOT NULL,
    branch TEXT NOT NULL,
    client TEXT NOT NULL,
    agent TEXT NOT NULL,
    process TEXT NOT NULL,
    remote INTEGER NOT NULL,  -- the caller may be on another machine: its paths are not ours
    title TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',  -- open, answered, delivered, closed
    listed INTEGER NOT NULL DEFAULT 1,
    for_person INTEGER NOT NULL,  -- 0 while the reviewer has it
    notice TEXT NOT NULL DEFAULT '',
    call TEXT,  -- the call that waits on it now
    listen_until REAL NOT NULL,
    ticket TEXT NOT NULL,  -- the secret part of its resume tokens
    tokens INTEGER NOT NULL DEFAULT 0,
    timeouts INTEGER NOT NULL DEFAULT 0,
    times_asked INTEGER NOT NULL DEFAULT 1,
    repeat_of INTEGER,
    perhaps_abandoned INTEGER NOT NULL DEFAULT 0,
    seen INTEGER NOT NULL DEFAULT 0,
    touched_at REAL,  -- the person's last key or click
    outcome TEXT,  -- answered, done, dismissed
    answered_by TEXT,
    answered_at REAL,
    delivered_at REAL,
    indexed INTEGER NOT NULL DEFAULT 0,
    reply TEXT,  -- JSON
    rest TEXT  -- JSON: the parts of a long result that are still to go
);
CREATE INDEX questions_listed ON questions (id) WHERE listed;
CREATE INDEX questions_unindexed ON questions (id) WHERE NOT indexed;
CREATE INDEX questions_by_fingerprint ON questions (fingerprint);
CREATE INDEX questions_by_project ON questions (project, id);
CREATE INDEX questions_by_time ON questions (asked_at);

-- Apart from the question, because SQLite rewrites a whole row on each update and a message can be megabytes.
CREATE TABLE requests (
    id INTEGER PRIMARY KEY REFERENCES questions ON DELETE CASCADE,
    details TEXT NOT NULL,  -- JSON
    message TEXT NOT NULL
);

CREATE TABLE drafts (
    target TEXT PRIMARY KEY,  -- a question's id, or the path of the project that a note is written for
    reply TEXT NOT NULL
);

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    agent TEXT,
    written_by TEXT NOT NULL,
    written_at REAL NOT NULL,
    confirmed_at REAL NOT NULL,
    position REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',  -- queued, sending, sent
    answers INTEGER REFERENCES questions ON DELETE SET NULL,  -- set for a late answer
    carrier INTEGER REFERENCES questions ON DELETE SET NULL,  -- the question whose call took it
    sent_at REAL,
    quote TEXT NOT NULL,
    reply TEXT NOT NULL
);
CREATE INDEX notes_unsent ON notes (project) WHERE state != 'sent';
CREATE INDEX notes_by_question ON notes (answers);
CREATE INDEX notes_by_carrier ON notes (carrier);

-- Small things that are remembered but are no settings: window geometry, use counts, toggles.
CREATE TABLE memory (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- The rowid is the question's id.
CREATE VIRTUAL TABLE search USING fts5 (words, tokenize = 'unicode61 remove_diacritics 0');
