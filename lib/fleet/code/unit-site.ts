import type { MountedTree } from '@/lib/terraform/file-tree'
import type { ModulePackage } from '@/lib/terraform/module/library'
import type { Place, TerragruntContext } from '@/lib/terragrunt/context'
import type { Inheritance } from '@/lib/terragrunt/stack-file'
import type { Folder } from './folder'

/** Where a unit's files are found. For a generated unit, that is a tree with its template laid in. */
export interface UnitSite extends Folder {
  mount: MountedTree
  package: ModulePackage
  parse: TerragruntContext['parse']
  file: string
  inherited?: Inheritance
  declaredAt: Place | null
}
