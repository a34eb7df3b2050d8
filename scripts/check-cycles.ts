// Fails if source files import each other in a cycle. ESLint's rule for this passes over imports of types.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import typescript from 'typescript'
import { stronglyConnected } from '@/lib/common/components'
import { packageRoot } from '@/lib/common/package-root'

/** Expressions and templates hold each other, so their parsers call each other. */
const RECURSIVE = ['lib/hcl/parse-expression.ts', 'lib/hcl/parse-template.ts']

const root = packageRoot()
const files = ['app', 'components', 'lib', 'scripts']
  .flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => join(root, folder, `${name}`)),
  )
  .filter((file) => /\.tsx?$/.test(file) && !file.includes('/generated/'))

function importsOf(file: string): string[] {
  return typescript.preProcessFile(readFileSync(file, 'utf8')).importedFiles.flatMap(({ fileName }) => {
    if (!/^(\.|@\/)/.test(fileName) || fileName.includes('/generated/')) return []
    const path = fileName.startsWith('@/') ? join(root, fileName.slice(2)) : join(dirname(file), fileName)
    return [`${path}.ts`, `${path}.tsx`, `${path}/index.ts`].find((candidate) => existsSync(candidate)) ?? []
  })
}

const cycles = stronglyConnected(files, importsOf)
  .map((members) => members.map((file) => relative(root, file)))
  .filter((members) => members.length > 1 && !members.every((file) => RECURSIVE.includes(file)))
for (const members of cycles) console.error(`These files import each other: ${members.join(', ')}`)
if (cycles.length > 0) process.exitCode = 1
