import { quote } from 'shlex'

/** A line of a block. As text, it is a command whose failure stops the block. */
export type Line = string | { verbatim: string }

const FUNCTIONS = {
  stop: `echo "Stopped. $*" >&2; exit 1`,
  // Prints a state's serial and lineage, and nothing else of it. OpenTofu writes a state on one line.
  identify: `tr , '\\n' | awk -F '[": ]+' '$2 ~ /^(serial|lineage)$/ && !seen[$2]++ { printf " %s", $3 }'`,
  // macOS has only the second.
  sha256: 'sha256sum 2>/dev/null || shasum -a 256',
  // For a Terragrunt of unknown version. Some builds print none, so its help is asked.
  tg_run: `if terragrunt --help | grep -E '^ +run ' >/dev/null; then terragrunt run -- "$@"; else terragrunt "$@"; fi`,
}

/** Ends a script that holds further blocks, but not a person's own shell. */
const END_SCRIPT = 'case $- in *i*) false ;; *) exit 1 ;; esac'

export function check(condition: string, failure: string): Line {
  return { verbatim: `${condition} || stop ${quote(failure)}` }
}

/** For a line that cannot fail, or whose failure is expected. */
export function unchecked(command: string): Line {
  return { verbatim: command }
}

/**
 * A subshell, so that a shell reads all of it before it runs any, and is left in its own folder and environment.
 * It does not rely on `set -e`, which a shell ignores when the caller tests the block's result.
 */
export function block(lines: Line[]): string[] {
  const body = lines.map((line) => (typeof line === 'string' ? `${line} || stop` : line.verbatim))
  const definitions = Object.entries(FUNCTIONS)
    .filter(([name]) => body.some((line) => new RegExp(`(^|[|(] ?)${name}\\b`).test(line)))
    .map(([name, code]) => `${name}() { ${code}; }`)
  return ['(', ...[...definitions, ...body].map((line) => `  ${line}`), `) || ${END_SCRIPT}`]
}

/** @param path from the root of the repo */
export function enter(path: string): string {
  return `cd ${quote(`./${path}`)}`
}

export function isShellName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name)
}

/** A variable's value, for use between double quotes. The shell stops where it is unset. */
export function requiredValue(name: string, mayBeEmpty = false): string {
  return `\${${name}${mayBeEmpty ? '' : ':'}?}`
}

/** An option that is left out where the variable is empty. */
export function optionFrom(option: string, variable: string): string {
  return `\${${variable}:+"${option}=$${variable}"}`
}
