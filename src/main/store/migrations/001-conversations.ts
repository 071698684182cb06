const noteChange = (id: string): string => `BEGIN
  DELETE FROM list_changes WHERE conversation_id = ${id};
  INSERT INTO list_changes (conversation_id) VALUES (${id});
END;`

export const conversations = `
CREATE TABLE conversations (
  id TEXT PRIMARY KEY,
  title TEXT NOT NULL DEFAULT '',
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  deleted_at INTEGER,
  pinned INTEGER NOT NULL DEFAULT 0,
  head_id TEXT,
  pins TEXT NOT NULL DEFAULT '{}',
  auto_role INTEGER,
  draft TEXT NOT NULL DEFAULT '',
  workspace TEXT,
  device_only INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX conversations_by_use ON conversations (pinned, updated_at) WHERE deleted_at IS NULL;
CREATE INDEX conversations_deleted ON conversations (deleted_at) WHERE deleted_at IS NOT NULL;

-- A tree: parent_id is no foreign key because a cascade down a long path would pass SQLite's recursion limit.
CREATE TABLE messages (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  parent_id TEXT,
  turn_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  role TEXT NOT NULL,
  session_id TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  status TEXT,
  -- The version of the privacy screen that has read it as it now stands.
  screened TEXT,
  details TEXT NOT NULL,
  reasoning TEXT,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_conversation ON messages (conversation_id);
CREATE INDEX messages_by_screen ON messages (conversation_id, screened);
CREATE INDEX messages_by_turn ON messages (turn_id);

-- Private values, each by its digest and a masked preview.
CREATE TABLE marks (
  conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  message_id TEXT NOT NULL,
  source TEXT NOT NULL,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  preview TEXT NOT NULL,
  PRIMARY KEY (message_id, source, id)
) STRICT;
CREATE INDEX marks_by_conversation ON marks (conversation_id);

CREATE TABLE releases (
  conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  id TEXT NOT NULL,
  PRIMARY KEY (conversation_id, id)
) STRICT;

-- A row for each turn that is running or waiting to.
CREATE TABLE leases (
  seq INTEGER PRIMARY KEY,
  turn_id TEXT NOT NULL UNIQUE,
  conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  owner TEXT NOT NULL,
  host TEXT NOT NULL,
  pid INTEGER NOT NULL,
  heartbeat_at INTEGER NOT NULL,
  -- Set by another process, for the owner to read.
  stop_asked INTEGER NOT NULL DEFAULT 0,
  -- The user's message, until it joins the timeline.
  text TEXT
) STRICT;

-- When each conversation's line in the list last changed, so that the window need fetch only the news.
CREATE TABLE list_changes (revision INTEGER PRIMARY KEY AUTOINCREMENT, conversation_id TEXT NOT NULL UNIQUE) STRICT;
CREATE TRIGGER list_new AFTER INSERT ON conversations ${noteChange('new.id')}
CREATE TRIGGER list_changed AFTER UPDATE ON conversations
WHEN (old.title, old.updated_at, old.deleted_at, old.pinned) IS NOT (new.title, new.updated_at, new.deleted_at, new.pinned)
${noteChange('new.id')}
CREATE TRIGGER list_erased AFTER DELETE ON conversations ${noteChange('old.id')}
CREATE TRIGGER list_running AFTER INSERT ON leases ${noteChange('new.conversation_id')}
CREATE TRIGGER list_idle AFTER DELETE ON leases ${noteChange('old.conversation_id')}
`
