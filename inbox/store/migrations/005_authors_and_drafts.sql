-- Whether the person wrote it is stored with the words, so that an author unknown to a reader is never taken for them.
ALTER TABLE questions ADD COLUMN by_person INTEGER NOT NULL DEFAULT 0;
UPDATE questions SET by_person = 1 WHERE answered_by IN ('window', 'page', 'terminal');
ALTER TABLE notes ADD COLUMN by_person INTEGER NOT NULL DEFAULT 0;
UPDATE notes SET by_person = 1 WHERE written_by IN ('window', 'page', 'terminal');
DROP INDEX questions_by_wait;
CREATE INDEX questions_by_wait ON questions (answered_at - asked_at, answered_at, asked_at)
    WHERE outcome != 'dismissed' AND by_person;

ALTER TABLE notes ADD COLUMN ends_turn INTEGER NOT NULL DEFAULT 0;

-- The last save that was applied for each writer whose requests and responses can get lost.
CREATE TABLE draft_saves (
    writer TEXT PRIMARY KEY,
    target TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    saved_at REAL NOT NULL,
    reply TEXT NOT NULL
);

-- An older window or web server would store answers without their author's kind. Without its row, it ends itself.
DELETE FROM processes WHERE role != 'server';
REPLACE INTO memory VALUES ('oldest_usable_schema', '5');
