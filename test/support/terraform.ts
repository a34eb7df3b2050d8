import { execFile } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { arch, devNull, platform } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { quote } from 'shlex'
import type { StateLocation } from '@/lib/terraform/state/location'
import { isAtLeast } from '@/lib/terraform/version'
import type { Seaweed } from './seaweed'
import { temporaryDirectory, writeFiles } from './temporary'
import { toolPath } from './tools'

/** The releases that lie in $TFLEET_TOOLS. */
export const REAL_VERSIONS = ['0.12.31', '0.13.7', '1.3.9', '1.5.7', '1.9.8']

export type S3Server = Pick<Seaweed, 'endpoint' | 'accessKey' | 'secretKey'>

export interface Outcome {
  exitCode: number
  /** Standard output, then standard error. */
  output: string
}

export interface RealTerraform {
  /** `terraform { backend "s3" { … } }` in the syntax of that version. */
  backend(version: string, location: StateLocation): string
  /** A `terraform_remote_state` block in the syntax of that version. */
  remoteState(version: string, name: string, location: StateLocation): string
  /** Runs one version, whatever the folder pins. */
  run(version: string, directory: string, ...args: string[]): Promise<Outcome>
  /** Runs shell commands until one fails. `terraform` follows the nearest `.terraform-version`, also under `terragrunt`. */
  shell(directory: string, ...commands: string[]): Promise<Outcome>
  /**
   * Runs text as it stands, in a shell that goes on after a failure. OpenTofu 1.9.1 and the AWS CLI are on the PATH too,
   * and nothing tells Terragrunt which tool to run.
   */
  paste(directory: string, text: string, env?: Record<string, string>): Promise<Outcome>
}

/** Real binaries that reach nothing but this S3 server. The only provider is `null`, from a local folder. */
export function realTerraform(seaweed: S3Server): RealTerraform {
  const usual = environmentFor(seaweed)
  const execute = (program: string, args: string[], cwd: string, env = usual): Promise<Outcome> =>
    new Promise((resolve, reject) => {
      const child = execFile(program, args, { cwd, env }, (error, stdout, stderr) => {
        if (error && typeof error.code !== 'number') reject(error)
        else resolve({ exitCode: Number(error?.code ?? 0), output: stripVTControlCharacters(stdout + stderr) })
      })
      child.stdin?.end()
    })
  return {
    backend: (version, location) => `terraform {\nbackend "s3" {\n${s3Arguments(seaweed, version, location)}\n}\n}\n`,
    remoteState: (version, name, location) =>
      `data "terraform_remote_state" "${name}" {\nbackend = "s3"\nconfig = {\n${s3Arguments(seaweed, version, location)}\n}\n}\n`,
    run: (version, directory, ...args) => execute(toolPath(`terraform-${version}`, 'terraform'), args, directory),
    shell: (directory, ...commands) => execute('/bin/sh', ['-ec', commands.join('\n')], directory),
    paste(directory, text, env) {
      const more = [toolPath('opentofu-1.9.1', 'tofu'), toolPath('awscli', 'aws')].map(dirname)
      const PATH = [usual.PATH, ...more].join(delimiter)
      return execute('/bin/sh', ['-c', text], directory, { ...usual, PATH, TG_TF_PATH: undefined, ...env })
    },
  }
}

/** Returns the output of a command that must work. */
export async function succeeds(running: Promise<Outcome>): Promise<string> {
  const { exitCode, output } = await running
  if (exitCode !== 0) throw new Error(`The command ended with ${exitCode}:\n${output}`)
  return output
}

export function s3Arguments(
  { endpoint, accessKey, secretKey }: S3Server,
  version: string,
  location: StateLocation,
): string {
  // 0.13 to 1.6.0 reject skip_requesting_account_id, and later releases ask STS for the account without it.
  const byVersion = isAtLeast(version, '1.6.1')
    ? [`endpoints = { s3 = "${endpoint}" }`, 'use_path_style = true', 'skip_requesting_account_id = true']
    : [`endpoint = "${endpoint}"`, 'force_path_style = true']
  return [
    `bucket = "${location.bucket}"`,
    `key = "${location.key}"`,
    'region = "us-east-1"',
    `access_key = "${accessKey}"`,
    `secret_key = "${secretKey}"`,
    'skip_credentials_validation = true',
    'skip_metadata_api_check = true',
    ...byVersion,
  ].join('\n')
}

/** Nothing of the developer's own environment gets in but the PATH. */
function environmentFor({ endpoint, accessKey, secretKey }: S3Server): NodeJS.ProcessEnv {
  const home = temporaryDirectory()
  const manager = writeVersionManager(join(home, 'bin'))
  return {
    NODE_ENV: 'test',
    HOME: home,
    PATH: [dirname(manager), dirname(toolPath('terragrunt-1.0.6', 'terragrunt')), process.env.PATH].join(delimiter),
    AWS_ACCESS_KEY_ID: accessKey,
    AWS_SECRET_ACCESS_KEY: secretKey,
    AWS_REGION: 'us-east-1',
    AWS_DEFAULT_REGION: 'us-east-1',
    AWS_ENDPOINT_URL: endpoint,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    CHECKPOINT_DISABLE: '1',
    TF_INPUT: '0',
    // With a plugin folder, init never asks a registry.
    TF_CLI_ARGS_init: `-no-color ${quote(`-plugin-dir=${writePlugins(join(home, 'plugins'))}`)}`,
    TF_CLI_ARGS_plan: '-no-color',
    TF_CLI_ARGS_apply: '-no-color -auto-approve',
    TG_TF_PATH: manager,
    TG_NON_INTERACTIVE: 'true',
  }
}

/** Does what tfenv does: runs the version that the nearest `.terraform-version` names. */
function writeVersionManager(directory: string): string {
  const tools = join(toolPath('terraform-1.9.8', 'terraform'), '../../..')
  const script = [
    '#!/bin/sh',
    'folder=$(pwd -P)',
    'until [ -f "$folder/.terraform-version" ]; do',
    '  [ -n "$folder" ] || { echo "No .terraform-version was found." >&2; exit 1; }',
    '  folder=${folder%/*}',
    'done',
    `exec ${quote(tools)}/"terraform-$(cat "$folder/.terraform-version")/bin/terraform" "$@"`,
  ]
  writeFiles(directory, { terraform: `${script.join('\n')}\n` })
  chmodSync(join(directory, 'terraform'), 0o755)
  return join(directory, 'terraform')
}

/** 0.12 looks in the folder itself, later releases under the provider's address, and 0.13 under the legacy one too. */
export function writePlugins(directory: string): string {
  const name = 'terraform-provider-null_v2.1.2_x4'
  const provider = { link: toolPath('terraform-provider-null-2.1.2', name) }
  const target = `${platform()}_${arch() === 'x64' ? 'amd64' : arch()}`
  return writeFiles(directory, {
    [name]: provider,
    [`registry.terraform.io/hashicorp/null/2.1.2/${target}/${name}`]: provider,
    [`registry.terraform.io/-/null/2.1.2/${target}/${name}`]: provider,
    [`registry.opentofu.org/hashicorp/null/2.1.2/${target}/${name}`]: provider,
    // The same program as a newer release, which a switch to OpenTofu must not take.
    [`registry.opentofu.org/hashicorp/null/3.0.0/${target}/terraform-provider-null_v3.0.0`]: provider,
  })
}
