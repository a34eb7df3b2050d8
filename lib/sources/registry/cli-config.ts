import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import * as z from 'zod'
import { UserError } from '@/lib/common/errors'
import { decodeText, savingFault } from '@/lib/common/text'
import { attributeOf, blocksOf, literalText } from '@/lib/hcl/ast'
import { parseHcl } from '@/lib/hcl/parse'
import { causeOf } from '../system-errors'

const jsonSchema = z.object({
  credentials: z.record(z.string(), z.object({ token: z.string().optional() })).default({}),
})

/** The CLI configuration files of Terraform and OpenTofu that exist. The first that has a token wins. */
function configFiles(env: NodeJS.ProcessEnv): string[] {
  const isWindows = process.platform === 'win32'
  const [home, xdg] = [isWindows ? env.APPDATA : env.HOME, env.XDG_CONFIG_HOME]
  const names = isWindows ? ['terraform.rc', 'tofu.rc'] : ['.terraformrc', '.tofurc']
  const folders = [home && join(home, isWindows ? 'terraform.d' : '.terraform.d'), xdg && join(xdg, 'opentofu')]
  const inFolders = folders.flatMap((folder) =>
    folder && existsSync(folder)
      ? readdirSync(folder)
          .filter((name) => /\.tfrc(\.json)?$/.test(name))
          .sort()
          .reverse()
          .map((name) => join(folder, name))
      : [],
  )
  const named = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG
  const usual = [...names.map((name) => home && join(home, name)), xdg && join(xdg, 'opentofu', 'tofurc')]
  const files = named ? [named, ...inFolders] : [...inFolders, ...usual]
  return files.flatMap((file) => (file && existsSync(file) ? file : []))
}

/** From a `credentials` block, or from the file that `terraform login` writes. */
export function tokenInCliConfig(host: string, env: NodeJS.ProcessEnv): string | undefined {
  for (const file of configFiles(env)) {
    const token = tokenIn(file, host)
    if (token) return token
  }
  return undefined
}

/** No message quotes the file. */
function tokenIn(file: string, host: string): string | undefined {
  const refuse = (cause: string): never => {
    throw new UserError(`${basename(file)} ${cause}`)
  }
  const isHost = (name = ''): boolean => name.toLowerCase().replace(/:443$/, '') === host
  let text: string
  try {
    text = decodeText(readFileSync(file))
  } catch (error) {
    return refuse(`cannot be read: ${causeOf(error)}`)
  }
  const fault = savingFault(text)
  if (fault) refuse(`cannot be read: ${fault}`)
  if (file.endsWith('.json') || text.trimStart().startsWith('{')) {
    try {
      return Object.entries(jsonSchema.parse(JSON.parse(text)).credentials).find(([name]) => isHost(name))?.[1].token
    } catch {
      return refuse('is unreadable, or is not in the form that `terraform login` writes')
    }
  }
  const { body, errors } = parseHcl(text.replaceAll('\r\n', '\n'))
  const block = blocksOf(body, 'credentials').findLast(({ labels }) => isHost(labels[0]))
  const token = literalText(attributeOf(block?.body, 'token')?.value)
  // The file has many other settings, so a fault in it matters only to a host that it names.
  const [error] = errors
  if (!token && error && text.toLowerCase().includes(`"${host}"`)) refuse(`has a syntax error on line ${error.line}`)
  return token ?? undefined
}
