export const usageTurn = `
-- Null for a call outside any turn, and for rows written before this migration.
ALTER TABLE usage ADD COLUMN turn_id TEXT;
`
