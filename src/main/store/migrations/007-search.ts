/** A reply joins the index when it ends, so that streaming costs the index nothing. */
const indexed = (row: string): string => `${row}.kind IN ('user', 'assistant') AND ${row}.status IS NOT 'streaming'`

const addMessage = `INSERT INTO message_index (rowid, text) SELECT new.seq, searchable(new.text) WHERE ${indexed('new')};`
const dropMessage = `INSERT INTO message_index (message_index, rowid, text)
  SELECT 'delete', old.seq, searchable(old.text) WHERE ${indexed('old')};`
const addTitle = `INSERT INTO title_index (rowid, text)
  SELECT seq, searchable(new.title) FROM title_keys WHERE conversation_id = new.id;`
const dropTitle = `INSERT INTO title_index (title_index, rowid, text)
  SELECT 'delete', seq, searchable(old.title) FROM title_keys WHERE conversation_id = old.id;`

/** The indexes hold no copy of the text, and `secure-delete` takes a deleted row's words out of them at once. */
export const search = `
CREATE VIRTUAL TABLE message_index USING fts5 (text, content = '', columnsize = 0, prefix = '2 3');
INSERT INTO message_index (message_index, rank) VALUES ('secure-delete', 1);
-- Erasing a word reads through its page of the index, so a quarter of the usual size halves the time.
INSERT INTO message_index (message_index, rank) VALUES ('pgsz', 990);
INSERT INTO message_index (rowid, text) SELECT seq, searchable(text) FROM messages WHERE ${indexed('messages')};

CREATE TRIGGER index_new_message AFTER INSERT ON messages BEGIN ${addMessage} END;
CREATE TRIGGER index_changed_message AFTER UPDATE OF text, status ON messages
WHEN (${indexed('old')}) != (${indexed('new')}) OR (${indexed('new')} AND old.text != new.text)
BEGIN ${dropMessage} ${addMessage} END;
CREATE TRIGGER index_erased_message AFTER DELETE ON messages BEGIN ${dropMessage} END;

-- The index needs a number for each conversation, and VACUUM may change an undeclared rowid.
CREATE TABLE title_keys (seq INTEGER PRIMARY KEY, conversation_id TEXT NOT NULL UNIQUE) STRICT;
CREATE VIRTUAL TABLE title_index USING fts5 (text, content = '', columnsize = 0);
INSERT INTO title_index (title_index, rank) VALUES ('secure-delete', 1);
INSERT INTO title_keys (conversation_id) SELECT id FROM conversations;
INSERT INTO title_index (rowid, text)
  SELECT seq, searchable(title) FROM title_keys JOIN conversations ON id = conversation_id;

CREATE TRIGGER index_new_title AFTER INSERT ON conversations
BEGIN INSERT INTO title_keys (conversation_id) VALUES (new.id); ${addTitle} END;
CREATE TRIGGER index_changed_title AFTER UPDATE OF title ON conversations WHEN old.title != new.title
BEGIN ${dropTitle} ${addTitle} END;
CREATE TRIGGER index_erased_title AFTER DELETE ON conversations
BEGIN ${dropTitle} DELETE FROM title_keys WHERE conversation_id = old.id; END;
`
