import type { Body, Expression } from '@/lib/hcl/ast'
import { walkAttributes, walkExpression } from '@/lib/hcl/walk'
import { childPath, type FileTree } from '../file-tree'

const FILE_FUNCTION = /^(file\w*|templatefile)$/
const TEST_FILE = /\.(tf|tofu)(test|mock)\.(hcl|json)$/

export function stringsIn(root: Expression): string[] {
  const strings: string[] = []
  walkExpression(root, (expression) => {
    if (expression.kind === 'literal' && typeof expression.value === 'string') strings.push(expression.value)
  })
  return strings
}

/** The path argument of each call of `file`, `templatefile` and their relatives. */
export function fileArgumentsIn(body: Body): Expression[] {
  const paths: Expression[] = []
  walkAttributes(body, ({ value }) =>
    walkExpression(value, (expression) => {
      if (expression.kind === 'call' && FILE_FUNCTION.test(expression.name)) paths.push(...expression.args.slice(0, 1))
    }),
  )
  return paths
}

/** Text that may be a path, or the piece of one that follows `${path.module}`, as a relative path. */
export function asRelativePath(text: string): string {
  return text.replace(/^\//, './')
}

/** The test files of a root module, which `init` and `validate` load. The paths are relative to the module. */
export function testFilesOf(tree: FileTree, directory: string): string[] {
  const tests = childPath(directory, 'tests')
  const below = tree.kind(tests) === 'directory' ? tree.files(tests).map((name) => `tests/${name}`) : []
  return [...tree.files(directory), ...below].filter((path) => TEST_FILE.test(path))
}
