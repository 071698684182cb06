export const routeStates = `
-- Where a turn left its route. It hangs on the user's message, which is where a conversation branches.
CREATE TABLE route_states (
  message_id TEXT PRIMARY KEY REFERENCES messages (id) ON DELETE CASCADE,
  state TEXT NOT NULL
) STRICT;

-- The kinds of private text that a gateway client's session has held.
CREATE TABLE gateway_marks (
  session TEXT NOT NULL,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  at INTEGER NOT NULL,
  PRIMARY KEY (session, id)
) STRICT, WITHOUT ROWID;
`
