import { posix } from 'node:path'
import type { Place } from '@/lib/terraform/pins/pin'
import type { Text } from '../text'
import { looksLikeVersion, type Program, programNamed } from '../version-names'
import type { Job, Scope } from './job'

const DOWNLOADS: [Program, RegExp][] = [
  ['terraform', /\/terraform\/([^/]+)\/terraform_[^/]*\.zip/],
  ['opentofu', /opentofu\/releases\/download\/v?([^/]+)\//],
  ['terragrunt', /terragrunt\/releases\/download\/v?([^/]+)\//],
]
const MANAGERS = new Map<string, Program | null>([
  ['tfenv', 'terraform'],
  ['tfswitch', 'terraform'],
  ['tofuenv', 'opentofu'],
  ['tgenv', 'terragrunt'],
  ['tgswitch', 'terragrunt'],
  ['tenv', null],
  ['asdf', null],
  ['mise', null],
])
const PACKAGE_MANAGER = /^(apt|apt-get|apk|yum|dnf|choco|brew|snap)$/

/** Notes what a command installs, and tells whether that is all that it does. */
export function runInstaller(job: Job, { variables }: Scope, words: Text[], place: Place): boolean {
  const [name = '', ...values] = words.map(({ value }, index) => (index === 0 ? posix.basename(value) : value))
  for (const word of words) {
    for (const [program, pattern] of DOWNLOADS) {
      const version = word.value.includes('/') ? word.find(pattern) : null
      if (version) job.install(program, version, place)
    }
  }
  const ofScript = words[values.indexOf('--opentofu-version') + 2]
  if (ofScript && values.includes('--opentofu-version')) {
    job.install('opentofu', ofScript, place)
    return true
  }
  if (PACKAGE_MANAGER.test(name)) {
    for (const word of words) {
      const program = programNamed(/^(terraform|opentofu|tofu)(=|$)/.exec(word.value)?.[1] ?? '')
      if (program) job.install(program, word.find(/=([^-]+)/) ?? word.slice(0, 0), place)
    }
    return true
  }
  // tfswitch puts this variable above every file, and only its argument above that.
  const ofVariable = (name === 'tfswitch' && variables.get('TF_VERSION')) || []
  return MANAGERS.has(name) && runManager(job, name, words.slice(1).concat(ofVariable), place)
}

function runManager(job: Job, name: string, words: Text[], place: Place): boolean {
  const named = words.map(({ value }) => programNamed(value.replace(/@.*/s, '')))
  const program = MANAGERS.get(name) ?? named.find(Boolean) ?? null
  const after = words.slice(named.findIndex(Boolean) + 1)
  const version = name === 'mise' ? words[named.findIndex(Boolean)]?.find(/@(.+)/) : after.find(looksLikeVersion)
  if (program && version) job.install(program, version, place)
  else if (program !== 'terragrunt') {
    // `tfenv install 1.5.7` is often followed by a bare `tfenv use` or `tfenv list`.
    if (!job.hasBinary) job.useVersionManager(name === 'tfswitch' ? 'constraint' : 'pin-files', program)
  }
  return !words.some(({ value }) => /^(exec|x|run)$/.test(value))
}
