// Measures a label export in each format, in separate processes. Usage: node bench/export.ts [ROWS | --database FILE]
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { parseArgs } from 'node:util'
import { saveLabels } from '../src/main/labels/export/export-labels.ts'
import { Database } from '../src/main/store/database.ts'
import { EXPORT_FORMATS, type ExportFormat } from '../src/shared/labels/label-export.ts'
import { populateLabels } from '../test/support/fixtures/synthetic-labels.ts'

async function measureExport(databasePath: string, format: ExportFormat): Promise<Record<string, number>> {
  const file = `${databasePath}.${format}`
  const initialRss = process.memoryUsage.rss()
  let peakRss = initialRss
  const sampler = setInterval(() => {
    peakRss = Math.max(peakRss, process.memoryUsage.rss())
  }, 10)
  const delay = monitorEventLoopDelay()
  delay.enable()
  const start = performance.now()
  const { rowCount } = await saveLabels({ database: databasePath, filter: {}, training: null }, format, file)
  const seconds = (performance.now() - start) / 1000
  clearInterval(sampler)
  const { user, system } = process.cpuUsage()
  const { size } = statSync(file)
  rmSync(file)
  return {
    rows: rowCount,
    seconds: Number(seconds.toFixed(1)),
    'CPU seconds': Number(((user + system) / 1e6).toFixed(1)),
    'extra MB': Math.round((peakRss - initialRss) / 1e6),
    'file MB': Math.round(size / 1e6),
    'longest event loop delay, ms': Math.round(delay.max / 1e6),
  }
}

function measureAllFormats(databasePath: string): void {
  const runMeasurementProcess = (format: string): string =>
    execFileSync(process.execPath, [import.meta.filename, '--database', databasePath, '--format', format]).toString()
  console.table(Object.fromEntries(EXPORT_FORMATS.map((format) => [format, JSON.parse(runMeasurementProcess(format))])))
}

const { values, positionals } = parseArgs({
  options: { database: { type: 'string' }, format: { type: 'string' } },
  allowPositionals: true,
})
if (values.database && values.format) {
  console.log(JSON.stringify(await measureExport(values.database, values.format as ExportFormat)))
} else if (values.database) {
  measureAllFormats(values.database)
} else {
  const directory = mkdtempSync(join(tmpdir(), 'turnout-bench-'))
  try {
    const database = new Database(join(directory, 'turnout.db'))
    populateLabels(database, Number(positionals[0] ?? 1_000_000))
    database.close()
    measureAllFormats(database.path)
  } finally {
    rmSync(directory, { recursive: true })
  }
}
