const ERASE_IF_UNUSED = `DELETE FROM attachments WHERE id = OLD.id
    AND NOT EXISTS (SELECT 1 FROM attachment_uses WHERE id = OLD.id)
    AND NOT EXISTS (SELECT 1 FROM draft_attachments WHERE id = OLD.id);`

export const attachments = `
-- Contents by their digest, so that every version of a message shares one copy.
CREATE TABLE attachments (
  id TEXT PRIMARY KEY,
  media_type TEXT NOT NULL,
  content BLOB NOT NULL
) STRICT;

CREATE TABLE attachment_uses (
  conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
  id TEXT NOT NULL,
  PRIMARY KEY (conversation_id, id)
) STRICT;
CREATE INDEX attachment_uses_by_id ON attachment_uses (id);

CREATE TABLE draft_attachments (
  seq INTEGER PRIMARY KEY,
  -- Null for the conversation that has yet to be started.
  conversation_id TEXT REFERENCES conversations ON DELETE CASCADE,
  id TEXT NOT NULL,
  name TEXT NOT NULL
) STRICT;

ALTER TABLE leases ADD COLUMN attachments TEXT NOT NULL DEFAULT '[]';

CREATE TRIGGER message_uses_attachments AFTER INSERT ON messages WHEN NEW.kind = 'user' BEGIN
  INSERT OR IGNORE INTO attachment_uses
    SELECT NEW.conversation_id, value ->> 'id' FROM json_each(NEW.details, '$.attachments');
END;
CREATE TRIGGER lease_uses_attachments AFTER INSERT ON leases BEGIN
  INSERT OR IGNORE INTO attachment_uses SELECT NEW.conversation_id, value ->> 'id' FROM json_each(NEW.attachments);
END;
CREATE TRIGGER attachment_use_ended AFTER DELETE ON attachment_uses BEGIN
  ${ERASE_IF_UNUSED}
END;
CREATE TRIGGER draft_attachment_removed AFTER DELETE ON draft_attachments BEGIN
  ${ERASE_IF_UNUSED}
END;
`
