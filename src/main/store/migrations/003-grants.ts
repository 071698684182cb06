export const grants = `
CREATE TABLE grants (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  -- Null for a grant that holds in every conversation.
  conversation_id TEXT REFERENCES conversations ON DELETE CASCADE,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  origin TEXT NOT NULL,
  workspace TEXT,
  created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX grants_by_conversation ON grants (conversation_id);
`
