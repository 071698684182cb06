export const conversationParameters = `
-- A ConversationParameters object as JSON.
ALTER TABLE conversations ADD COLUMN parameters TEXT NOT NULL DEFAULT '{}';
`
