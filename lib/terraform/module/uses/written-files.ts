import { posix } from 'node:path'
import { attributeOf, blocksOf, type Expression, literalText } from '@/lib/hcl/ast'
import { referenceNames, walkAttributes, walkExpression } from '@/lib/hcl/walk'
import type { ModuleConfig } from '../config'
import { positionIn } from '../files'
import { callsIn } from './expression-names'
import { type FeatureUse, recordUses } from './recorder'

const FILE_FUNCTION = /^(file\w*|templatefile)$/
/** The argument that names the file which a resource writes. */
const WRITES: Record<string, string> = {
  local_file: 'filename',
  local_sensitive_file: 'filename',
  archive_file: 'output_path',
}
/** In a command, the word after one of these is a file that it writes. */
const WRITTEN_IN_COMMAND =
  /(?:>>?|\s-o|\s--?out(?:put)?(?:-file)?=?|\b(?:touch|tee|rm|zip|tar)(?:\s+-?\w{1,4}(?=\s))*|\b(?:cp|mv)(?:\s+-\w+)*\s+\S+\s)\s*["']?([^\s"';&|)]+)/g

/** Calls of file functions on a file that a resource or a `local-exec` of the same module writes. */
export function usesOfWrittenFiles(config: ModuleConfig): FeatureUse[] {
  const written = new Set(writtenFiles(config).map((path) => posix.basename(path)))
  if (written.size === 0) return []
  return config.files.flatMap((file) =>
    recordUses(
      (line) => positionIn(file, line),
      (use) =>
        walkAttributes(file.hcl.body, ({ value, line }) => {
          const paths = callsIn(value).flatMap(({ name, args }) => (FILE_FUNCTION.test(name) && args[0]) || [])
          if (paths.some((path) => written.has(posix.basename(spelled(path, config)))))
            use('file-written-during-apply', line)
        }),
    ),
  )
}

function writtenFiles(config: ModuleConfig): string[] {
  return [...config.resources].flatMap(([address, { body }]) => {
    const [type = ''] = address.split('.')
    const argument = Object.hasOwn(WRITES, type) ? WRITES[type] : undefined
    const path = argument ? attributeOf(body, argument) : undefined
    const commands = blocksOf(body, 'provisioner')
      .filter(({ labels }) => labels[0] === 'local-exec')
      .flatMap((provisioner) => attributeOf(provisioner.body, 'command') ?? [])
    return [
      ...(path ? [spelled(path.value, config), `{${address}.${argument}}`] : []),
      ...commands.flatMap(({ value }) =>
        [...spelled(value, config).matchAll(WRITTEN_IN_COMMAND)].map(([, file = '']) => file),
      ),
    ]
  })
}

/** Its text, with each reference as `{var.name}`. A local value is spelled out, one level deep. */
function spelled(expression: Expression, config: ModuleConfig | null): string {
  if (expression.kind === 'wrapped') return spelled(expression.inner, config)
  if (expression.kind === 'template') return expression.parts.map((part) => spelled(part, config)).join('')
  const names = referenceNames(expression)
  const local = names?.length === 2 && names[0] === 'local' && config?.locals.get(names[1] ?? '')
  if (local) return spelled(local, null)
  if (names) return `{${names.join('.')}}`
  const texts: string[] = []
  walkExpression(expression, (part) => texts.push(literalText(part) ?? ''))
  return texts.reverse().join('')
}
