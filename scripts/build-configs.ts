import { globSync, readFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import tailwindcss from '@tailwindcss/vite'
import react from '@vitejs/plugin-react'
import { type InlineConfig, mergeConfig, type Plugin } from 'vite'
import manifest from '../package.json' with { type: 'json' }
import { projectRoot } from './setup/locate.js'

/**
 * Source code references a worker or a prompt file as `new URL('./file', import.meta.url)`, which works unbundled. This
 * plugin rewrites the URL to the built worker, or to an emitted copy of the file.
 */
function createSiblingFilesPlugin(): Plugin {
  return {
    name: 'sibling-files',
    enforce: 'pre',
    transform(code, id) {
      if (id.includes('node_modules')) return null
      return code.replace(/new URL\('(\.[^']+)', import\.meta\.url\)/g, (_match, relative: string) => {
        const path = resolve(dirname(id), relative)
        this.addWatchFile(path)
        const builtFileName = path.endsWith('.worker.ts')
          ? `${basename(path, '.ts')}.js`
          : this.getFileName(this.emitFile({ type: 'asset', name: basename(path), source: readFileSync(path) }))
        return `new URL(${JSON.stringify(`./${builtFileName}`)}, import.meta.url)`
      })
    },
  }
}

function withDefaults(config: InlineConfig): InlineConfig {
  const build = { emptyOutDir: true, reportCompressedSize: false }
  return mergeConfig({ root: projectRoot, configFile: false, logLevel: 'warn', build }, config)
}

/** Each entry point is bundled separately, because shared chunks would split its code into dozens of files to load. */
function createNodeConfig(
  outputDirectory: string,
  name: string,
  input: Record<string, string>,
  format: 'es' | 'cjs',
): InlineConfig {
  const extension = format === 'es' ? 'js' : 'cjs'
  return withDefaults({
    plugins: [createSiblingFilesPlugin()],
    // Only packages that hold native code or files of their own are `dependencies`; the rest is bundled.
    ssr: { noExternal: true, external: ['electron', ...Object.keys(manifest.dependencies)] },
    build: {
      ssr: true,
      ssrEmitAssets: true,
      // The Node version of Electron 41, the oldest runtime that loads these bundles.
      target: 'node24',
      minify: true,
      outDir: join(outputDirectory, 'main'),
      emptyOutDir: name === 'workers',
      license: { fileName: `licences-${name}.md` },
      rolldownOptions: {
        input,
        output: {
          format,
          entryFileNames: `[name].${extension}`,
          chunkFileNames: `[name]-[hash].${extension}`,
          keepNames: true,
        },
      },
    },
  })
}

/** Returns the Vite configuration of each bundle, with its output under `outputDirectory`. */
export function createBuildConfigs(
  outputDirectory: string,
): Record<'workers' | 'cli' | 'desktop' | 'preload' | 'renderer', InlineConfig> {
  const workerPaths = globSync('src/main/**/*.worker.ts', { cwd: projectRoot })
  const workerEntries = Object.fromEntries(workerPaths.map((path) => [basename(path, '.ts'), path]))
  return {
    workers: createNodeConfig(outputDirectory, 'workers', workerEntries, 'es'),
    cli: createNodeConfig(outputDirectory, 'cli', { cli: 'src/main/cli/index.ts' }, 'es'),
    // CommonJS starts faster: `import` evaluates every lazy export of a Node module, and `require` does not.
    desktop: createNodeConfig(outputDirectory, 'desktop', { desktop: 'src/main/desktop/boot.ts' }, 'cjs'),
    preload: withDefaults({
      build: {
        outDir: join(outputDirectory, 'preload'),
        // A sandboxed preload script can't be an ES module.
        lib: { entry: 'src/preload/index.ts', formats: ['cjs'], fileName: () => 'index.cjs' },
        rolldownOptions: { external: ['electron'] },
      },
    }),
    renderer: withDefaults({
      root: join(projectRoot, 'src/renderer'),
      base: './',
      plugins: [react(), tailwindcss()],
      worker: { format: 'es' },
      build: {
        target: 'chrome140',
        outDir: join(outputDirectory, 'renderer'),
        license: { fileName: 'licences.md' },
        chunkSizeWarningLimit: 1000,
        assetsInlineLimit: 0,
        // Without this, importing one name from a schema module would add all its schemas, and zod, to the entry chunk.
        rolldownOptions: {
          treeshake: {
            moduleSideEffects: [{ test: /src[\\/](shared[\\/].*|renderer[\\/]ui[\\/].*)\.tsx?$/, sideEffects: false }],
          },
        },
      },
    }),
  }
}
