export type Files = Record<string, string>

/** A tag, and the files that it adds or changes. */
export interface SampleRelease {
  tag: string
  files: Files
}

/** A live repo, and the states of its stacks by `bucket/key`. */
export interface SampleRepo {
  files: Files
  states: Files
}

export const MODULE_HOST = 'https://git.example.com/platform/'

export function versionsFile(constraint: string, provider: string): string {
  return `terraform {\n  required_version = "${constraint}"\n\n  required_providers {\n    aws = ${provider}\n  }\n}\n`
}
