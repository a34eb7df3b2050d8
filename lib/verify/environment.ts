import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { split } from 'shlex'
import { makePrivateDirectory } from '@/lib/sources/private-directory'
import type { Tool } from '@/lib/terraform/version'

/** The environment is built from these names alone, so that no credential gets through, whatever it is called. */
const FOR_EVERY_COMMAND = /^(PATH|LANG|LC_\w+|TZ|SystemRoot|AWS_(DEFAULT_)?REGION)$/i
const FOR_DOWNLOADS = /^((HTTPS?|NO|ALL)_PROXY|SSL_CERT_(FILE|DIR))$/i

export interface EnvironmentOptions {
  /** An empty folder that is deleted afterwards. */
  scratch: string
  cacheDirectory: string
  pluginDirectories: string[]
  offline: boolean
}

type Variables = Record<string, string>

/** Where the binary finds providers, and what it sees of the caller's environment. */
export class BinaryEnvironment {
  /** For `version` and `validate`. Only the latter starts providers. */
  readonly plain: Variables
  private readonly cache: string
  private readonly localPlugins = join(homedir(), '.terraform.d', 'plugins')

  constructor(private readonly options: EnvironmentOptions) {
    // In a home of its own, an SDK finds no credentials file.
    const home = join(options.scratch, 'home')
    mkdirSync(join(home, '.terraform.d'), { recursive: true })
    if (existsSync(this.localPlugins)) symlinkSync(this.localPlugins, join(home, '.terraform.d', 'plugins'))
    this.cache = resolve(process.env.TF_PLUGIN_CACHE_DIR || join(options.cacheDirectory, 'plugins'))
    if (!existsSync(this.cache)) makePrivateDirectory(this.cache)
    this.plain = {
      // Before version 4, the AWS provider does not validate without a region.
      AWS_DEFAULT_REGION: 'us-east-1',
      ...inherited(FOR_EVERY_COMMAND),
      HOME: home,
      AWS_EC2_METADATA_DISABLED: 'true',
      CHECKPOINT_DISABLE: '1',
      TF_IN_AUTOMATION: '1',
      TF_INPUT: '0',
    }
  }

  forInit(tool: Tool): { env: Variables; args: string[] } {
    const cliConfig = cliConfigOf(tool)
    const named = [...this.options.pluginDirectories, ...pluginDirectoriesInEnvironment()].map((path) => resolve(path))
    const isCacheOnly = named.length === 0 && this.options.offline && !cliConfig
    const directories = isCacheOnly ? [this.cache, this.localPlugins].filter(existsSync) : named
    // Without the second setting, a stack with no lock file downloads its providers again.
    const cache = { TF_PLUGIN_CACHE_DIR: this.cache, TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE: 'true' }
    return {
      args: directories.map((path) => `-plugin-dir=${path}`),
      env: {
        ...this.plain,
        ...inherited(FOR_DOWNLOADS),
        ...(cliConfig && { TF_CLI_CONFIG_FILE: cliConfig }),
        ...(directories.length === 0 && cache),
        GIT_TERMINAL_PROMPT: '0',
      },
    }
  }
}

function inherited(names: RegExp): Variables {
  const pairs = Object.entries(process.env).flatMap(([name, value]) =>
    value && names.test(name) ? [[name, value]] : [],
  )
  return Object.fromEntries(pairs) as Variables
}

/** It names provider mirrors, and the tokens of private registries. */
function cliConfigOf(tool: Tool): string | undefined {
  const { TF_CLI_CONFIG_FILE: named } = process.env
  const names = tool === 'opentofu' ? ['.tofurc', '.terraformrc'] : ['.terraformrc']
  return named ? resolve(named) : names.map((name) => join(homedir(), name)).find(existsSync)
}

/** The variable's other arguments are left out, since `-backend-config` can hold a key. */
function pluginDirectoriesInEnvironment(): string[] {
  const words = split(process.env.TF_CLI_ARGS_init ?? '')
  return words.flatMap((word, index) =>
    /^--?plugin-dir$/.test(word) ? (words[index + 1] ?? []) : (/^--?plugin-dir=(.+)$/s.exec(word)?.[1] ?? []),
  )
}
