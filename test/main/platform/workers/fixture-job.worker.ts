import { writeFileSync } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { serveJob } from '../../../../src/main/platform/workers/serve-job.ts'

const operations = {
  loopUntilAborted({ cleanupFile }, onProgress) {
    try {
      for (;;) onProgress('running')
    } finally {
      writeFileSync(cleanupFile, 'cleaned up')
    }
  },
  async writeLines({ lineCount }) {
    await pipeline(function* () {
      for (let index = 0; index < lineCount; index++) yield `${index}\n`
    }, process.stdout)
    return lineCount
  },
  throwError: ({ message }) => Promise.reject(new Error(message)),
  waitForever: () => new Promise(() => {}),
}

serveJob((input, onProgress) => operations[input.operation](input, onProgress))
