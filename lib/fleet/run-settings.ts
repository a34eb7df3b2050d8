/** What `init` and the AWS CLI need in order to reach a stack's state. */
export interface BackendSetup {
  /** Files that `init -backend-config` takes before the stack's `backendFile`, relative to the repo. */
  sharedFiles: string[]
  /** What the `backend` of tfleet.yaml gives, and `init` must be told. */
  arguments: Partial<Record<'bucket' | 'key', string>>
  /** The code has no S3 backend block for those arguments to complete. */
  lacksBlock: boolean
  access: S3Access
}

/** A setting is absent where the backend names none, and null where its value is not known. */
export type S3Access = Partial<
  Record<'region' | 'endpoint' | 'profile' | 'kmsKeyId' | 'acl' | 'lockTable' | 'lockEndpoint', string | null>
>

/** What else a command needs in order to run a stack as the scan read it. It has the names of values, never the values. */
export interface RunSettings {
  /** From `env` and `vars` in tfleet.yaml. */
  env: GivenName[]
  vars: GivenName[]
  /** Those of the stack's backend and variable files that stand in for real ones. */
  scanOnlyFiles: string[]
  /** For a unit that a stack file generates: where to run `terragrunt stack generate`. */
  stackFolder?: string
  /** The repo's own commands, as tfleet.yaml writes them, and the folder in which they run. */
  own?: Partial<Record<'init' | 'plan' | 'apply', string>> & { folder: string }
  appliesOnMerge?: true
}

export interface GivenName {
  name: string
  mayBeEmpty?: true
}

/** Whether a file's own name says that its values are not the real ones, as `prod.tfvars.example` does. */
export function isExampleFile(file: string): boolean {
  const name = file.replace(/\.(tfvars(\.json)?|tfbackend|hcl|conf|config|cfg)$/, '')
  return /(^|[/._-])(example|sample)$|(^|[/.])(template|tmpl|tpl|dist)$/i.test(name)
}
