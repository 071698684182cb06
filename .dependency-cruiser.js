/** The layers of src/main, from top to bottom. A layer imports only from layers below it. */
const LAYERS = [
  ['desktop', 'cli'],
  ['gateway'],
  ['transfer'],
  ['app.ts'],
  ['chat'],
  ['agent'],
  ['hooks', 'tools'],
  ['routing'],
  ['learning'],
  ['classification'],
  ['embedding'],
  ['labels'],
  ['dispatch'],
  ['privacy'],
  ['model-setup'],
  ['endpoints'],
  ['llm'],
  ['store', 'settings'],
  ['platform'],
  ['util'],
]

const toPathPattern = (names) => `^src/main/(${names.map(RegExp.escape).join('|')})(/|$)`
const ELECTRON = '(^|/)node_modules/electron/'

const createRule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to })

const layerRules = LAYERS.flatMap((layer, index) =>
  layer.map((name) =>
    createRule(
      'layer-order',
      `src/main/${name} may import only from the layers below it.`,
      { path: toPathPattern([name]) },
      { path: '^src/main/', pathNot: toPathPattern([name, ...LAYERS.slice(index + 1).flat()]) },
    ),
  ),
)

export default {
  forbidden: [
    ...layerRules,
    createRule(
      'unknown-layer',
      'Add a new directory of src/main to LAYERS.',
      { path: '^src/main/', pathNot: toPathPattern(LAYERS.flat()) },
      {},
    ),
    createRule(
      'no-cycles',
      'Imports must not form a cycle, including type imports.',
      { path: '^src/' },
      { circular: true },
    ),
    createRule(
      'process-boundary',
      'The main process, the preload script and the renderer share code only through src/shared.',
      { path: '^src/([^/]+)/' },
      { path: '^src/', pathNot: '^src/($1|shared)/' },
    ),
    createRule(
      'no-node-outside-main',
      'Only the main process may import Node modules.',
      { path: '^src/(shared|renderer|preload)/' },
      { dependencyTypes: ['core'] },
    ),
    createRule(
      'no-react-in-shared',
      'src/shared also runs in the main process.',
      { path: '^src/shared/' },
      { path: '(^|/)node_modules/(@types/)?react(-dom)?/' },
    ),
    createRule(
      'electron-in-desktop-only',
      'Only src/main/desktop and the preload script may import Electron.',
      { path: '^src/', pathNot: '^src/(main/desktop|preload)/' },
      { path: ELECTRON },
    ),
    createRule(
      'chat-stream-in-provider-only',
      'Only a provider imports a chat stream. Other code sends model requests through dispatch.',
      { path: '^src/', pathNot: '^src/main/endpoints/providers/' },
      { path: '^src/main/endpoints/providers/[^/]+/stream\\.ts$' },
    ),
    createRule(
      'no-development-imports',
      'The product must not import tests, benchmarks or scripts.',
      { path: '^src/' },
      { path: '^(test|bench|scripts)/' },
    ),
    createRule('no-bench-in-tests', 'Move shared code to test/support.', { path: '^test/' }, { path: '^bench/' }),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
}
