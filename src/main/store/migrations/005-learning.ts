export const learning = `
-- One learner for roles, and one for the difficulty of each model pair.
CREATE TABLE learners (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  pair TEXT NOT NULL,
  -- Examples added, changed or removed since the last fit was tried.
  changes INTEGER NOT NULL DEFAULT 0,
  -- How often fits were erased since then.
  erasures INTEGER NOT NULL DEFAULT 0,
  -- Rises whenever routing would differ, which is how other processes notice.
  revision INTEGER NOT NULL DEFAULT 0,
  UNIQUE (kind, pair)
) STRICT;

CREATE TABLE examples (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  learner INTEGER NOT NULL REFERENCES learners,
  digest TEXT NOT NULL,
  -- An example from a file has no conversation, and an empty turn.
  conversation_id TEXT REFERENCES conversations ON DELETE CASCADE,
  turn TEXT NOT NULL,
  at INTEGER NOT NULL,
  role TEXT,
  efficient_ok INTEGER,
  capable_ok INTEGER,
  vector BLOB,
  text TEXT NOT NULL,
  UNIQUE (learner, digest, turn)
) STRICT;
CREATE INDEX examples_by_conversation ON examples (conversation_id) WHERE conversation_id IS NOT NULL;
CREATE INDEX examples_by_turn ON examples (turn, learner);

CREATE TABLE fits (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  learner INTEGER NOT NULL REFERENCES learners,
  at INTEGER NOT NULL,
  -- Of the accepted ones, the newest is live.
  status TEXT NOT NULL,
  examples INTEGER NOT NULL,
  held_back INTEGER NOT NULL,
  before REAL NOT NULL,
  after REAL NOT NULL,
  -- Fitted on every example, and without those held back. The second is what a later fit must beat.
  whole TEXT,
  trial TEXT
) STRICT;

CREATE TABLE fit_sources (
  fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
  conversation_id TEXT NOT NULL,
  PRIMARY KEY (fit, conversation_id)
) STRICT;
CREATE INDEX fit_sources_by_conversation ON fit_sources (conversation_id);

CREATE TRIGGER example_added AFTER INSERT ON examples BEGIN
  UPDATE learners SET changes = changes + 1, revision = revision + 1 WHERE id = NEW.learner;
END;
CREATE TRIGGER example_changed AFTER UPDATE ON examples BEGIN
  UPDATE learners SET changes = changes + (NEW.vector IS OLD.vector), revision = revision + 1 WHERE id = NEW.learner;
END;
CREATE TRIGGER example_removed AFTER DELETE ON examples BEGIN
  UPDATE learners SET changes = changes + 1, revision = revision + 1 WHERE id = OLD.learner;
END;
CREATE TRIGGER conversation_hidden AFTER UPDATE OF deleted_at ON conversations BEGIN
  UPDATE learners SET revision = revision + 1 WHERE id IN (SELECT learner FROM examples WHERE conversation_id = NEW.id);
END;
-- A fit's weights can give away the words that it was made from.
CREATE TRIGGER conversation_erased BEFORE DELETE ON conversations BEGIN
  UPDATE learners SET erasures = erasures + 1, revision = revision + 1
  WHERE id IN (SELECT learner FROM fit_sources JOIN fits ON id = fit WHERE conversation_id = OLD.id);
  DELETE FROM fits WHERE id IN (SELECT fit FROM fit_sources WHERE conversation_id = OLD.id);
END;
`
