import { BUILT_IN_ROLES, DEFAULT_ROLE, type Role } from '../../../shared/routing/roles.ts'
import { EMBEDDING_MODEL } from '../../embedding/embedding-model.ts'
import { readExampleFile } from '../../embedding/example-file.ts'
import { computeDotProduct, type EmbedTexts, type Vector } from '../../embedding/vectors.ts'
import { fitTopicModel, type TopicModel } from './topic-model.ts'

/** The example file of each built-in role, with paraphrases of its description in `scopes`. */
const EXAMPLE_SETS = [
  {
    role: 'code-worker',
    file: new URL('./examples/code-worker.txt', import.meta.url),
    scopes: ['Software development: writing and debugging code', 'Programming and debugging', 'Coding'],
  },
  {
    role: 'knowledge-worker',
    file: new URL('./examples/knowledge-worker.txt', import.meta.url),
    scopes: [
      'General knowledge, science and history questions',
      'Research, facts and explanations',
      'Writing, editing and summarising text',
    ],
  },
  {
    role: 'ml-worker',
    file: new URL('./examples/ml-worker.txt', import.meta.url),
    scopes: ['Machine learning, AI and statistics', 'Data science and deep learning'],
  },
  {
    role: 'ops-worker',
    file: new URL('./examples/ops-worker.txt', import.meta.url),
    scopes: ['Linux system administration, networking and the command line', 'DevOps and infrastructure'],
  },
  {
    role: DEFAULT_ROLE,
    file: new URL('./examples/default.txt', import.meta.url),
    scopes: ['General chat and casual conversation', 'Anything else'],
  },
]

const { minScopeSimilarity } = EMBEDDING_MODEL.calibration

export function hasBuiltInDescription({ name, description }: Role): boolean {
  return description === BUILT_IN_ROLES[name]?.description
}

export interface BuiltInExamples {
  /** The example vectors of each topic. A topic is named after its built-in role. */
  vectors: Map<string, Vector[]>
  scoreTopics: TopicModel
}

/** The fit does not depend on the configured roles, so editing a role does not repeat it. */
const loadedExamples = new WeakMap<EmbedTexts, BuiltInExamples>()

export async function loadBuiltInExamples(embedTexts: EmbedTexts): Promise<BuiltInExamples> {
  const cached = loadedExamples.get(embedTexts)
  if (cached) return cached
  const vectors = new Map<string, Vector[]>()
  const examples = []
  for (const { role: topic, file } of EXAMPLE_SETS) {
    const texts = await readExampleFile(file)
    const topicVectors = await embedTexts(texts)
    vectors.set(topic, topicVectors)
    examples.push(...texts.map((text, i) => ({ topic, text, vector: topicVectors[i] as Vector })))
  }
  return loadedExamples.getOrInsert(embedTexts, { vectors, scoreTopics: await fitTopicModel(examples) })
}

/**
 * Returns the built-in topics that each of `roles` covers. Topics are matched by description, not name: if no role has
 * the built-in description, the topic is assigned to the roles, if any, that reach `minScopeSimilarity`.
 */
export async function matchBuiltInTopics(roles: readonly Role[], embedTexts: EmbedTexts): Promise<Map<Role, string[]>> {
  const customRoles = roles.filter((role) => !hasBuiltInDescription(role))
  const descriptionVectors = await embedTexts(customRoles.map((role) => role.description || role.name))
  const topics = new Map<Role, string[]>()

  for (const { role: name, scopes } of EXAMPLE_SETS) {
    let matchingRoles = roles.filter((role) => role.name === name && hasBuiltInDescription(role))
    if (matchingRoles.length === 0) {
      const scopeVectors = await embedTexts([BUILT_IN_ROLES[name]?.description ?? name, ...scopes])
      matchingRoles = customRoles.filter((_, i) =>
        scopeVectors.some((scope) => computeDotProduct(scope, descriptionVectors[i] as Vector) >= minScopeSimilarity),
      )
    }
    for (const role of matchingRoles) topics.getOrInsert(role, []).push(name)
  }
  return topics
}
