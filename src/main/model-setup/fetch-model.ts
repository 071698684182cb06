import type { ModelSource } from '../../shared/endpoints/model-setup.ts'
import { importModel, validateNewModelName } from './ollama/import-model.ts'
import { downloadModelFiles, findLocalModelFiles } from './ollama/model-files.ts'
import { type ModelFetchContext, pullModel } from './ollama/pull-model.ts'

/** Pulls or imports a model into Ollama and returns its name. */
export async function fetchModel({ kind, name, as }: ModelSource, context: ModelFetchContext): Promise<string> {
  if (kind === 'library') return pullModel(name, context)
  // Validate the target name before downloading anything.
  if (as !== undefined) await validateNewModelName(as, context)
  return importModel(
    await (kind === 'hub' ? downloadModelFiles(name, context) : findLocalModelFiles(name)),
    context,
    as,
  )
}
