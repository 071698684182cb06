/** `EMBEDDING_MODEL.id` of release 0.1.0, which computed every existing vector and fit. */
const INITIAL_MODEL_ID = 'Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9/onnx/model_quantized.onnx:96'

export const embeddingModel = `
-- A column default backfills existing rows without firing their update triggers.
-- In examples, the column has no meaning while the vector is null.
ALTER TABLE examples ADD COLUMN embedding_model TEXT NOT NULL DEFAULT '${INITIAL_MODEL_ID}';
ALTER TABLE fits ADD COLUMN embedding_model TEXT NOT NULL DEFAULT '${INITIAL_MODEL_ID}';
-- Covers the lookup of live and stale fits, which would otherwise read past the weights of every row.
CREATE INDEX fits_by_learner ON fits (learner, status, embedding_model);

-- Recomputing a vector is not a change to the example, even if the new model returns the same bytes.
DROP TRIGGER example_changed;
CREATE TRIGGER example_changed AFTER UPDATE ON examples BEGIN
  UPDATE learners
  SET changes = changes + (NEW.vector IS OLD.vector AND NEW.embedding_model = OLD.embedding_model),
    revision = revision + 1
  WHERE id = NEW.learner;
END;
`
