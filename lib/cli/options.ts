import { type Command, InvalidArgumentError, Option } from 'commander'
import type { SourceFlags } from '@/lib/config/config'
import { REPORT_FORMATS, type ReportFormat } from '@/lib/reports/formats'

export interface SourceOptions extends SourceFlags {
  config?: string
  sample?: boolean
}

export interface DataOptions {
  dataDir: string
}

export interface ReportOptions {
  target?: string
  plan?: string
  format: ReportFormat
  filter?: string[]
  wave?: number
  stack?: string[]
  output?: string
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value]
}

export function commaSeparated(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((item) => item.trim())]
}

export function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value)
    throw new InvalidArgumentError(`Give a whole number from ${least}${most < Infinity ? ` to ${most}` : ''}.`)
  }
}

export function filled(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It cannot be empty.')
  return value
}

export function addModuleOptions(command: Command): Command {
  return command
    .option('--mirror <prefix=replacement>', 'fetch modules whose URL starts with the prefix from elsewhere', repeated)
    .option('--offline', 'fetch no module and ask no registry; local mirrors are still read')
}

export function addSourceOptions(command: Command, { sample = true, evidence = true } = {}): Command {
  command
    .optionsGroup('Sources:')
    .option('--config <file>', 'the configuration (default: tfleet.yaml, if it exists)', filled)
    .option('--repo <path|url>', 'a live repo: a folder or a git URL; repeatable', repeated)
    .option(
      '--state <source>',
      's3://BUCKET[/PREFIX], BUCKET=DIR for a local copy or, for check, https://DASHBOARD; repeatable',
      repeated,
    )
    .option(
      '--provider-schema <source@version=file>',
      'the output of `terraform providers schema -json`; repeatable',
      repeated,
    )
  if (evidence) command.addOption(evidenceOption())
  if (sample)
    command.addOption(new Option('--sample', 'use the generated sample fleet').conflicts(['config', 'repo', 'state']))
  return addModuleOptions(command).optionsGroup('Options:')
}

export function evidenceOption(): Option {
  return new Option('--evidence <file>', 'results of `tfleet verify`; repeatable').argParser(repeated)
}

export function dataDirOption(): Option {
  return new Option('--data-dir <dir>', 'the folder of the embedded database and the caches')
    .env('TFLEET_DATA_DIR')
    .argParser(filled)
    .default('.tfleet')
}

export function addPlanOptions(command: Command): Command {
  return command
    .option('--target <version>', 'such as 1.9.8, 1.9 or tofu-1.9.1 (default: the target in tfleet.yaml)', filled)
    .option('--plan <file>', 'follow a migration that the dashboard exported, in place of a fresh plan', filled)
}

export function addReportOptions(command: Command, defaultFormat: ReportFormat, moreFormats: string[] = []): Command {
  return addFilterOptions(addPlanOptions(command))
    .addOption(
      new Option('--format <format>', 'what to write')
        .choices([...REPORT_FORMATS, ...moreFormats])
        .default(defaultFormat),
    )
    .option('--output <file>', 'write to a file, not to standard output', filled)
}

export function addFilterOptions(command: Command): Command {
  return command
    .option('--filter <name=value>', 'only the stacks that match, as in verdict=blocked; repeatable', repeated)
    .option('--wave <number>', 'only the stacks of this wave', wholeNumber(1, Infinity))
    .option('--stack <name>', 'only this stack; repeatable', repeated)
}
