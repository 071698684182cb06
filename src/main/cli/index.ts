import { Command, Option } from 'commander'
import manifest from '../../../package.json' with { type: 'json' }
import { TIERS } from '../../shared/endpoints/models.ts'
import { EXPORT_FORMATS } from '../../shared/labels/label-export.ts'
import { LEARNER_KINDS } from '../../shared/routing/learning.ts'
import { logStatus } from './terminal.ts'

// Command modules are imported lazily, so that `--help` loads none of them.
const program = new Command('turnout')
  .description(
    'Routes each message to the right role and the cheapest model that can do it.\nWith no command, opens the app.',
  )
  .version(manifest.version)
  .showHelpAfterError('(Add --help for usage.)')

program
  .command('chat')
  .description('Run one turn')
  .argument('<text...>', 'the message')
  .option('--json', 'print one JSON event per line')
  .option('--conversation <id>', 'continue this conversation')
  .option('--role <name>', 'send the message to this role')
  .option('--route <name>', "override the role's route")
  .option('--workspace <dir>', 'the workspace directory for file and shell tools')
  .option(
    '--attach <file>',
    'attach a text, PDF, PNG or JPEG file, unmodified; may be repeated',
    (file, files: string[] = []) => [...files, file],
  )
  .option('--device-only', 'restrict this conversation to models on this device')
  .option('--yes', 'approve every write, command and MCP call')
  .action(async (words: string[], options) => (await import('./chat.ts')).runChatCommand(words.join(' '), options))

program
  .command('route')
  .description('Show how rows would be routed, without calling a chat model or storing anything')
  .argument('[file]', 'JSON Lines, one {id, text} or {id, messages} per row (default: stdin)')
  .option('--route <name>', "override every role's route")
  .action(async (file: string | undefined, options) => (await import('./route.ts')).runRouteCommand(file, options))

program
  .command('learn')
  .description('Train the router, and report its holdout score before and after')
  .argument('[file]', 'JSON Lines or CSV, {text, role} or {prompt, efficient_ok, capable_ok} per row (default: stdin)')
  .option('--json', 'print the report as JSON')
  .option('--status', 'show the example counts and active fits')
  .option('--refit', 'retrain on the stored examples')
  .addOption(new Option('--rollback <learner>', 'restore the fit before the active one').choices(LEARNER_KINDS))
  .addOption(
    new Option('--reset <learner>', "delete the learner's examples and fits").choices([...LEARNER_KINDS, 'all']),
  )
  .action(async (file: string | undefined, options) => (await import('./learn.ts')).runLearnCommand(file, options))

program
  .command('labels')
  .description('Work with stored decisions and their outcomes')
  .command('export')
  .description('Write labels, oldest first')
  .addOption(new Option('--format <format>', "default: the file's extension, else jsonl").choices(EXPORT_FORMATS))
  .option('--out <file>', 'write to this file (default: stdout)')
  .option('--from <time>', 'only labels at or after this date or time')
  .option('--to <time>', 'only labels through this date, or before this time')
  .option('--role <name>', 'only labels with this role')
  .option('--route <name>', 'only labels with this route')
  .option('--model <endpoint/model>', 'only calls served by this model')
  .addOption(new Option('--origin <origin>', 'only labels with this origin').choices(['chat', 'gateway']))
  .option('--training', 'add each prompt, and omit private rows')
  .option('--preview', 'show the first rows and the counts, and write no file')
  .action(async (options) => (await import('./labels.ts')).exportLabels(options))

program
  .command('serve')
  .description('Run the gateway without a window. Uses the token in TURNOUT_TOKEN, or generates one')
  .option('--port <number>', 'the port on 127.0.0.1; 0 selects a free port (default: the gateway.port setting)')
  .action(async (options) => (await import('./serve.ts')).runServeCommand(options))

const conversationsCommand = program.command('conversations').description('List, export and import conversations')
conversationsCommand
  .command('list')
  .description('Show each id and title')
  .action(async () => (await import('./transfer.ts')).listConversations())
conversationsCommand
  .command('export')
  .description('Write the active branch as Markdown, or the whole tree as JSON')
  .argument('<id>', 'the conversation id')
  .addOption(
    new Option('--format <format>', 'default: json for a .json file, else markdown').choices(['markdown', 'json']),
  )
  .option('--out <file>', 'write to this file (default: stdout)')
  .action(async (id: string, options) => (await import('./transfer.ts')).exportConversation(id, options))
conversationsCommand
  .command('import')
  .description('Import the new conversations and messages of a ChatGPT export')
  .argument('<files...>', "the export's zip file, extracted directory or conversations files")
  .action(async (files: string[]) => (await import('./transfer.ts')).importConversations(files))

program
  .command('backup')
  .description('Save conversations, labels, settings and hooks in one file, without keys')
  .argument('<file>', 'the zip file to write')
  .action(async (file: string) => (await import('./transfer.ts')).runBackupCommand(file))

program
  .command('restore')
  .description('Restore a backup, and archive the current data')
  .argument('<file>', 'the backup file')
  .action(async (file: string) => (await import('./transfer.ts')).runRestoreCommand(file))

const hooksCommand = program.command('hooks').description('Work with hook files')
const workspaceOption = new Option(
  '--workspace <dir>',
  "also include this workspace's hooks (default: current directory)",
)
hooksCommand
  .command('list')
  .description('Show each hook file and its state')
  .addOption(workspaceOption)
  .action(async (options) => (await import('./hooks.ts')).listHooks(options))
hooksCommand
  .command('trust')
  .description("Trust the current content of a workspace's hook file")
  .argument('<file>', 'the file name')
  .addOption(workspaceOption)
  .action(async (file: string, options) => (await import('./hooks.ts')).trustHook(file, options))

const modelsCommand = program.command('models').description('Manage the models of your endpoints')
const endpointOption = new Option('--endpoint <name>', 'the target endpoint')
const tierOption = new Option('--tier <tier>', 'put the model first in this tier (default: fill an empty one)').choices(
  TIERS,
)
const skipCapacityCheckOption = new Option(
  '--yes',
  'continue even if the model may exceed the available memory or disk space',
)
modelsCommand
  .command('list')
  .description('Show the models and their tiers')
  .option('--json', 'print one JSON object per model')
  .addOption(endpointOption)
  .addOption(new Option('--tier <tier>', "show only this tier's models").choices(TIERS))
  .action(async (options) => (await import('./list-models.ts')).listModels(options))
modelsCommand
  .command('pull')
  .description("Download a model from Ollama's library, or for MLX from Hugging Face")
  .argument('<name>', 'a name, or endpoint/name')
  .addOption(endpointOption)
  .addOption(tierOption)
  .addOption(skipCapacityCheckOption)
  .action(async (name: string, options) => (await import('./models.ts')).runPullCommand(name, options))
modelsCommand
  .command('import')
  .description('Create an Ollama model from GGUF or safetensors files')
  .argument('<source>', 'a directory, a file or a Hugging Face repository')
  .option('--name <name>', 'the name of the new model')
  .addOption(endpointOption)
  .addOption(tierOption)
  .addOption(skipCapacityCheckOption)
  .action(async (source: string, options) => (await import('./models.ts')).runModelImportCommand(source, options))
modelsCommand
  .command('rm')
  .description('Delete a model, and remove it from the tiers')
  .argument('<name>', 'a name, or endpoint/name')
  .addOption(endpointOption)
  .action(async (name: string, options) => (await import('./models.ts')).runRemoveCommand(name, options))

program
  .command('doctor')
  .description('Check the settings and the endpoints')
  .option('--json', 'print the findings as JSON')
  .action(async (options) => {
    const [{ withApp }, { runDoctorCommand }] = await Promise.all([import('./with-app.ts'), import('./doctor.ts')])
    if (!(await withApp((app) => runDoctorCommand(app, { json: options.json === true })))) process.exitCode = 1
  })

// Ignore EPIPE, which occurs when a downstream process such as `head` closes the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

try {
  await program.parseAsync()
} catch (error) {
  if ((error as NodeJS.ErrnoException).code !== 'EPIPE') {
    logStatus(`turnout: ${(await import('./command-error.ts')).formatCommandError(error)}`)
    process.exitCode = 1
  }
}
