export const labels = `
-- Codes and numbers only. Rows outlive their conversation.
CREATE TABLE labels (
  seq INTEGER PRIMARY KEY,
  decision TEXT NOT NULL UNIQUE,
  at INTEGER NOT NULL,
  origin TEXT NOT NULL,
  conversation TEXT,
  task INTEGER,
  turn TEXT,
  message TEXT,
  role TEXT,
  role_source TEXT,
  role_probability REAL,
  role_ms REAL,
  route TEXT NOT NULL,
  tier TEXT NOT NULL,
  source TEXT NOT NULL,
  reason TEXT NOT NULL,
  difficulty REAL,
  threshold REAL,
  score REAL NOT NULL,
  severity REAL NOT NULL,
  spinning INTEGER NOT NULL,
  exploring INTEGER NOT NULL,
  production REAL NOT NULL,
  ms REAL NOT NULL,
  pii INTEGER,
  served_tier TEXT,
  endpoint TEXT,
  model TEXT,
  zone TEXT,
  fallbacks INTEGER,
  error TEXT,
  prompt_tokens INTEGER,
  completion_tokens INTEGER,
  cached_tokens INTEGER,
  first_token_ms REAL,
  duration_ms REAL,
  next_severity REAL,
  next_tests TEXT,
  next_repeat INTEGER,
  advisor TEXT,
  latched INTEGER NOT NULL DEFAULT 0,
  discarded INTEGER NOT NULL DEFAULT 0,
  outcome TEXT,
  feedback TEXT,
  rerouted_to TEXT,
  retried_on TEXT
);
CREATE INDEX labels_by_turn ON labels (turn);
CREATE INDEX labels_unended ON labels (origin) WHERE outcome IS NULL;

CREATE TABLE usage (
  at INTEGER NOT NULL,
  purpose TEXT NOT NULL,
  conversation_id TEXT,
  session_id TEXT,
  tier TEXT,
  endpoint TEXT NOT NULL,
  model TEXT NOT NULL,
  prompt_tokens INTEGER,
  completion_tokens INTEGER,
  cached_tokens INTEGER,
  duration_ms REAL NOT NULL,
  -- For a judge's call, the seq of a label of the turn that it served.
  label INTEGER
);
CREATE INDEX judges_by_label ON usage (label, conversation_id) WHERE purpose = 'judge';

-- Runs of 2,048 labels packed into columns for the Analytics page. A change drops its block, and a worker packs it anew.
CREATE TABLE label_blocks (
  stamp INTEGER PRIMARY KEY AUTOINCREMENT,
  block INTEGER NOT NULL UNIQUE,
  data BLOB
);
CREATE TRIGGER label_changed AFTER UPDATE ON labels BEGIN
  DELETE FROM label_blocks WHERE block = old.seq >> 11;
END;
CREATE TRIGGER label_deleted AFTER DELETE ON labels BEGIN
  DELETE FROM label_blocks WHERE block = old.seq >> 11;
END;
CREATE TRIGGER judge_charged AFTER UPDATE OF label ON usage BEGIN
  DELETE FROM label_blocks WHERE block = new.label >> 11;
END;
`
