-- One chat of one agent. The column `agent` of questions and notes holds its id.
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    client TEXT NOT NULL,
    chat TEXT NOT NULL DEFAULT '',  -- the client's own id for it
    is_certain INTEGER NOT NULL DEFAULT 0,  -- each of its calls was known to come from this one chat
    process TEXT REFERENCES processes ON DELETE SET NULL,  -- the server that carries it; none once it has ended
    connection TEXT NOT NULL DEFAULT '',  -- an HTTP session, or the client's process
    project TEXT NOT NULL,
    branch TEXT NOT NULL DEFAULT '',
    repository TEXT NOT NULL DEFAULT '',  -- the main folder, if the project is a linked worktree
    number INTEGER NOT NULL DEFAULT 1,
    name TEXT NOT NULL DEFAULT '',  -- the person's
    client_name TEXT NOT NULL DEFAULT '',
    prompt TEXT NOT NULL DEFAULT '',  -- the title of its first prompt or task
    is_idle INTEGER NOT NULL DEFAULT 0,
    changed_at REAL NOT NULL,
    is_archived INTEGER NOT NULL DEFAULT 0,
    snoozed_until REAL
);
CREATE INDEX conversations_by_chat ON conversations (chat) WHERE chat != '';
CREATE INDEX conversations_by_process ON conversations (process, is_archived, changed_at);
CREATE INDEX questions_by_conversation ON questions (agent, id);

-- An agent was one chat of one server in one project, so each becomes a conversation.
INSERT INTO conversations (id, client, project, branch, changed_at)
    SELECT agent, client, project, branch, max(asked_at) FROM questions GROUP BY agent;
INSERT OR IGNORE INTO conversations (id, client, project, changed_at)
    SELECT id, client, project, strftime('%s') FROM agents;
UPDATE conversations SET (process, number) = (SELECT process, number FROM agents WHERE agents.id = conversations.id)
    WHERE id IN (SELECT id FROM agents);
UPDATE conversations SET is_certain = 1, chat = (SELECT conversation FROM agents WHERE agents.id = conversations.id)
    WHERE id IN (SELECT id FROM agents WHERE client = 'Codex' AND conversation != '');
UPDATE notes SET agent = (SELECT agent FROM questions WHERE id = carrier) WHERE state = 'sent' AND carrier IS NOT NULL;

-- The notes of agents that history no longer has, and those that a hook took for no known agent.
UPDATE notes SET agent = lower(hex(randomblob(6))) WHERE agent IS NULL AND state = 'sent';
INSERT OR IGNORE INTO conversations (id, client, project, changed_at)
    SELECT agent, 'Agent', project, written_at FROM notes WHERE agent IS NOT NULL;

-- Each call of an older server that is still running begins by adding its agent here, and so fails with these words.
DELETE FROM agents;
CREATE TRIGGER refuse_older_servers BEFORE INSERT ON agents
    BEGIN SELECT "Handraise was upgraded, so this client has to be restarted"(); END;

ALTER TABLE questions ADD COLUMN kind TEXT NOT NULL DEFAULT 'question';  -- or 'note': it only holds notes sent by a hook
ALTER TABLE questions ADD COLUMN asks TEXT;  -- the sentence that asks, if there is one
ALTER TABLE questions ADD COLUMN last_note INTEGER NOT NULL DEFAULT 0;  -- the newest note when it was answered
CREATE INDEX questions_of_other_kinds ON questions (id) WHERE kind != 'question';

-- `listen_until` is now by the clock that counts from the machine's start, and -1 after a cancel.
UPDATE questions SET listen_until = 0 WHERE listed AND call IS NULL;

-- What hooks had sent belonged to no exchange. It joins the one before it, or gets one of its own.
UPDATE notes SET carrier = (SELECT max(id) FROM questions WHERE agent = notes.agent AND asked_at <= notes.sent_at)
    WHERE state = 'sent' AND carrier IS NULL;
INSERT INTO questions (
    kind, asked_at, project, branch, client, agent, process, remote, title, fingerprint, state, listed, for_person,
    listen_until, ticket, seen
) SELECT 'note', sent_at, notes.project, '', client, agent, '', 0, substr(json_extract(reply, '$.text'), 1, 80), notes.id,
    'delivered', 0, 1, 0, '', 1
    FROM notes JOIN conversations ON conversations.id = agent WHERE state = 'sent' AND carrier IS NULL ORDER BY sent_at;
INSERT INTO requests SELECT id, '{"options": [], "prompts": [], "files": [], "original_task": "", "intention": "", '
    || '"task_complete": null}', '' FROM questions WHERE kind != 'question';
UPDATE notes SET carrier = (SELECT id FROM questions WHERE kind = 'note' AND fingerprint = CAST(notes.id AS TEXT))
    WHERE state = 'sent' AND carrier IS NULL;
UPDATE questions SET indexed = 0 WHERE id IN (SELECT carrier FROM notes WHERE state = 'sent');

ALTER TABLE notes ADD COLUMN choices TEXT NOT NULL DEFAULT '';  -- a late answer's ticks, in words
ALTER TABLE notes ADD COLUMN is_assured INTEGER NOT NULL DEFAULT 0;  -- the person has named who gets this late answer
ALTER TABLE notes ADD COLUMN is_undecided INTEGER NOT NULL DEFAULT 0;  -- it names no one, and its project had several
UPDATE notes SET is_undecided = 1 WHERE agent IS NULL
    AND (SELECT count(*) FROM conversations WHERE process IS NOT NULL AND project = notes.project) > 1;
-- A position is now a note's id, so that setting the clock cannot reorder notes. The old ones come first.
UPDATE notes SET position = position - 1e10 WHERE state != 'sent';
CREATE INDEX notes_by_conversation ON notes (agent);

-- The parts of a result that have not been recorded as written.
CREATE TABLE parts (
    question INTEGER NOT NULL REFERENCES questions ON DELETE CASCADE,
    number INTEGER NOT NULL,
    holds_answer INTEGER NOT NULL,  -- else notes
    was_written INTEGER NOT NULL DEFAULT 0,  -- and then the client's cancel came
    status TEXT NOT NULL,
    remark TEXT NOT NULL,
    images TEXT NOT NULL,  -- JSON
    body TEXT NOT NULL,
    PRIMARY KEY (question, number)
);
INSERT INTO parts SELECT id, json_extract(rest, '$[4]'),
    NOT EXISTS (SELECT 1 FROM notes WHERE carrier = questions.id AND notes.state = 'sending'), 0,
    json_extract(rest, '$[0]'), json_extract(rest, '$[1]'), json_extract(rest, '$[3]'), json_extract(rest, '$[2]')
    FROM questions WHERE listed AND rest IS NOT NULL;
UPDATE questions SET rest = NULL WHERE listed AND rest IS NOT NULL;

ALTER TABLE turns DROP COLUMN words;
ALTER TABLE turns DROP COLUMN agent;
ALTER TABLE turns ADD COLUMN prompt TEXT NOT NULL DEFAULT '';  -- the title of its first one
CREATE INDEX turns_by_call ON turns (call);

REPLACE INTO memory VALUES ('oldest_usable_schema', '6');
