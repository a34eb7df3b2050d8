import type { Position } from '@/lib/terraform/module/files'
import type { RunContext } from '@/lib/terraform/module/instance'
import type { Inputs } from '@/lib/terraform/module/scope'
import type { ModuleLink, ModuleNode } from '@/lib/terraform/module/tree'
import type { Carrier } from '@/lib/terraform/outputs/carriers'
import type { Place } from '@/lib/terragrunt/context'

export interface SurveySubject {
  root: ModuleNode
  inputs: Inputs
  /** For a unit: the inputs that hold all the outputs of a dependency. */
  inputsWithOutputs?: ReadonlyMap<string, Carrier[]>
  run: RunContext
  /** A Terragrunt source in another repo. The root's calls then belong to that repo, not to the stack. */
  remoteSource: ModuleLink | null
  /** The line of the live repo that stands for a line of the root module. */
  placeOf(position: Position): Place
}
