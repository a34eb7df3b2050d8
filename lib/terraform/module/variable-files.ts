import { bodyAsObject } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import { constantScope } from '@/lib/hcl/functions'
import type { Budget } from '@/lib/hcl/scope'
import { HclObject, Unknown } from '@/lib/hcl/values'
import { childPath, type FileTree } from '../file-tree'
import { parseFile } from './files'
import type { Inputs } from './scope'

/** The files that Terraform loads unasked, in rising order of precedence. */
export function automaticVariableFiles(tree: FileTree, directory: string): string[] {
  const names = tree.files(directory)
  const standard = ['terraform.tfvars', 'terraform.tfvars.json'].filter((name) => names.includes(name))
  return [...standard, ...names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name))].map((name) =>
    childPath(directory, name),
  )
}

/** A tfvars or backend file. If it is broken, any name might have been set in it, so all are unknown. */
export function readSettingsFile(tree: FileTree, path: string, budget: Budget): HclObject {
  const {
    body,
    errors: [error],
  } = parseFile(path, tree.read(path), { literalStrings: true })
  if (error) return new HclObject([], new Unknown(`${path}:${error.line}: ${error.message}`))
  const settings = evaluate(bodyAsObject(body), constantScope(budget))
  return settings instanceof HclObject ? settings : new HclObject([], settings instanceof Unknown ? settings : null)
}

/** Variable files in rising order of precedence, as a root module's inputs. */
export function inputsFrom(files: readonly HclObject[]): Inputs {
  return (name) => files.findLast((file) => file.get(name) !== undefined)?.get(name)
}
