-- So that `history stats` reads small indexes instead of every exchange.
CREATE INDEX questions_by_author ON questions (answered_by, outcome);
CREATE INDEX questions_by_wait ON questions (answered_at - asked_at, answered_at, asked_at)
    WHERE outcome != 'dismissed' AND answered_by IN ('window', 'page', 'terminal');
CREATE INDEX requests_with_files ON requests (id, details) WHERE NOT instr(details, '"files": []');
