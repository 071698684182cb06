import { serveJob } from '../platform/workers/serve-job.ts'
import { packBackup, unpackBackup } from './backup-archive.ts'
import { importChatGptFiles } from './importers/chatgpt/import-files.ts'
import { renderConversation } from './render-conversation.ts'

const jobs = { packBackup, unpackBackup, importChatGptFiles, renderConversation }
export type TransferJobs = typeof jobs

serveJob<{ job: keyof TransferJobs; input: never }, number>(({ job, input }, onProgress) =>
  jobs[job](input, onProgress),
)
