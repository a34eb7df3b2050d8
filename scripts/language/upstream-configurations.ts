import { readdirSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { uniqueBy } from '@/lib/common/collections'
import { isModuleFile } from '@/lib/terraform/module/files'
import type { Files } from './real-binary'

export interface Configuration {
  /** Its path in the checkout. */
  name: string
  files: Files
}

const LEFT_OUT = /fuzz|crash|panic|^\.terraform|\.tfstate|^stacks$|^rpcapi$/i
/** In these folders, each file is a configuration of its own. */
const SINGLE_FILES = /\/testdata\/(valid|invalid|error|warning)-files$/
const REMOTE_MODULE = /\bmodule(\s+"?[\w-]+"?)?\s*\{[^}]*\bsource\s*=\s*"(?!\.\/|\.\.\/|\$\{)/

/** The distinct test configurations in checkouts of Terraform and OpenTofu, but for those that call remote modules. */
export function configurationsIn(checkouts: string[]): Configuration[] {
  const all = checkouts.flatMap((checkout) =>
    [...search(checkout)].map(({ name, files }) => ({ name: relative(join(checkout, '..'), name), files })),
  )
  const local = all.filter(({ files }) => !Object.values(files).some((text) => REMOTE_MODULE.test(text)))
  return uniqueBy(local, ({ files }) => JSON.stringify(files).replace(/(\s|\\n|\\t)+/g, ' '))
}

function* search(folder: string): Generator<Configuration> {
  const { files, folders } = entriesOf(folder)
  const code = folder.includes('/testdata') ? files.filter(isModuleFile) : []
  if (SINGLE_FILES.test(folder))
    for (const name of code)
      yield { name: join(folder, name), files: { [name]: readFileSync(join(folder, name), 'utf8') } }
  else if (code.length > 0 && !folder.endsWith('/testdata'))
    yield { name: folder, files: Object.fromEntries(filesBelow(folder, '')) }
  else for (const name of folders) yield* search(join(folder, name))
}

function filesBelow(folder: string, prefix: string): [string, string][] {
  const { files, folders } = entriesOf(folder)
  return [
    ...files.map((name): [string, string] => [prefix + name, readFileSync(join(folder, name), 'utf8')]),
    ...folders.flatMap((name) => filesBelow(join(folder, name), `${prefix}${name}/`)),
  ]
}

function entriesOf(folder: string): Record<'files' | 'folders', string[]> {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !LEFT_OUT.test(name))
  return {
    files: entries.flatMap((entry) => (entry.isFile() ? [entry.name] : [])).sort(),
    folders: entries.flatMap((entry) => (entry.isDirectory() ? [entry.name] : [])).sort(),
  }
}
