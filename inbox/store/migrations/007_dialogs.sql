-- `kind` may now also be 'permission', 'plan' or 'turn', which holds the last message of a finished turn.
ALTER TABLE questions ADD COLUMN is_dialog INTEGER NOT NULL DEFAULT 0;  -- the client's own, which is also up in its terminal
ALTER TABLE questions ADD COLUMN is_notice INTEGER NOT NULL DEFAULT 0;  -- a dialog that can only be answered there
ALTER TABLE questions ADD COLUMN transcript TEXT NOT NULL DEFAULT '';  -- a file that changes once such a dialog is over
ALTER TABLE questions ADD COLUMN quiet_until REAL NOT NULL DEFAULT 0;  -- by the clock of `listen_until`

ALTER TABLE conversations ADD COLUMN activity TEXT NOT NULL DEFAULT '';  -- the tool that it is running
ALTER TABLE conversations ADD COLUMN terminal TEXT NOT NULL DEFAULT '';  -- JSON: where its terminal is

ALTER TABLE notes ADD COLUMN was_refused INTEGER NOT NULL DEFAULT 0;  -- the client would not start a turn with it

ALTER TABLE turns ADD COLUMN last_message TEXT NOT NULL DEFAULT '';  -- until the turn is reported as over
