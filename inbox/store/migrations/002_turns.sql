-- What the clients' hooks have seen of each conversation's current turn.
CREATE TABLE turns (
    conversation TEXT PRIMARY KEY,
    stage TEXT NOT NULL DEFAULT 'working',  -- working, asking, asked, over
    reminded INTEGER NOT NULL DEFAULT 0,
    call TEXT NOT NULL DEFAULT '',  -- the client's id for its last call of our tool
    words TEXT NOT NULL DEFAULT '',  -- a hash of what that call asked
    agent TEXT,  -- known once it has asked
    announced INTEGER NOT NULL DEFAULT 0,  -- the last note that it was told to fetch
    changed_at REAL NOT NULL
);
