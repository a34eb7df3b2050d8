import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3'
import type { Step } from '@/lib/planner/plan'
import type { Assessment } from '@/lib/upgrades/target'
import { scanConfig } from '../../support/fleet'
import type { Seaweed } from '../../support/seaweed'
import { type Files, temporaryDirectory, writeFiles } from '../../support/temporary'
import { type Outcome, type RealTerraform, realTerraform, succeeds } from '../../support/terraform'
import { createVersionedBucket } from './buckets'

export interface LiveStack {
  name: string
  /** The release that first applies it. */
  version: string
  /** A pin that is committed afterwards, and never applied. */
  bumpedTo?: string
  files?: Record<string, string>
  reads?: string[]
  /** Set for a Terragrunt unit. */
  dependencies?: string[]
  hasResource?: boolean
}

const labelOf = (name: string) => name.replace(/\W/g, '_')

/** A live repo whose stacks real binaries apply to a bucket of their own. */
export class LiveFleet {
  private readonly root = temporaryDirectory()
  private readonly repo = join(this.root, 'live')
  private readonly terraform: RealTerraform

  constructor(
    private readonly seaweed: Seaweed,
    private readonly bucket: string,
    readonly stacks: LiveStack[],
  ) {
    this.terraform = realTerraform(seaweed)
  }

  /** Applies the stacks in order. One that reads a later stack is applied without its reads first. */
  async build(): Promise<void> {
    await createVersionedBucket(this.seaweed.client, this.bucket)
    const readsAhead = this.stacks.filter(({ reads = [] }, index) =>
      this.stacks.slice(index).some(({ name }) => reads.includes(name)),
    )
    const first = this.stacks.map((stack) => (readsAhead.includes(stack) ? { ...stack, reads: [] } : stack))
    for (const stack of [...first, ...readsAhead]) {
      writeFiles(this.folderOf(stack), { ...stack.files, ...this.filesFor(stack, stack.version) })
      await succeeds(this.run(stack, 'init', 'apply'))
      if (stack.bumpedTo) writeFiles(this.folderOf(stack), { '.terraform-version': stack.bumpedTo })
    }
  }

  async scan(target: string, releases: string[]): Promise<Assessment> {
    const states = [{ source: `s3://${this.bucket}`, endpoint: this.seaweed.endpoint }]
    writeFiles(this.root, { 'tfleet.yaml': JSON.stringify({ repos: ['live'], states, plan: { releases } }) })
    return (await scanConfig(join(this.root, 'tfleet.yaml'))).assess(target)
  }

  named(name: string): LiveStack {
    return this.stacks.find((stack) => stack.name === name)!
  }

  /** What `init` says with the stack's pin as it stands, and the S3 arguments of that release. */
  async initAsPinned(stack: LiveStack): Promise<Outcome> {
    const folder = writeFiles(temporaryDirectory(), this.filesFor(stack, stack.bumpedTo ?? stack.version))
    return this.terraform.shell(folder, 'terraform init')
  }

  /** Plans everything that takes a value from the stack, and returns the output of those that fail. */
  async failingReadersOf({ name }: LiveStack): Promise<Record<string, string>> {
    const readers = this.stacks.filter(({ reads = [], dependencies = [] }) =>
      [...reads, ...dependencies].includes(name),
    )
    const failures = {}
    for (const reader of readers) {
      const { exitCode, output } = await this.run(reader, 'plan')
      if (exitCode !== 0) failures[reader.name] = output
    }
    return failures
  }

  /** Makes the step's changes and runs its commands as tfleet gives them. */
  async take(step: Step, { view, target }: Assessment): Promise<void> {
    const { stack } = view.byId.get(step.stack)!
    for (const { commands, makesChanges } of target.procedure(stack, step).instructions) {
      if (makesChanges) this.makeChanges(this.named(stack.name), step)
      const text = commands.join('\n').replaceAll('state replace-provider', '$& -auto-approve')
      if (text) await succeeds(this.terraform.paste(this.repo, text))
    }
  }

  /** Upgrades one stack, looks at the fleet, and puts the old code and state back. */
  async whileUpgraded<Result>(stack: LiveStack, target: string, look: () => Promise<Result>): Promise<Result> {
    const object = { Bucket: this.bucket, Key: this.locationOf(stack.name).key }
    const saved = await (await this.seaweed.client.send(new GetObjectCommand(object))).Body!.transformToString()
    const folder = this.folderOf(stack)
    const moveTo = (release: string) =>
      writeFiles(folder, { ...this.filesFor(stack, release), '.terraform.lock.hcl': null })
    moveTo(target)
    await succeeds(this.run(stack, 'init -reconfigure', 'apply'))
    const result = await look()
    await this.seaweed.client.send(new PutObjectCommand({ ...object, Body: saved }))
    writeFiles(moveTo(stack.version), { '.terraform': null, '.terragrunt-cache': null })
    await succeeds(this.run(stack, 'init'))
    return result
  }

  private makeChanges(stack: LiveStack, { to, actions, replacesProviders }: Step): void {
    const { '.terraform-version': pin, ...connection } = this.filesFor(stack, to)
    // No one set of S3 arguments reaches a server other than AWS from every release, so these change at each step.
    writeFiles(this.folderOf(stack), connection)
    for (const action of actions) {
      if (action.kind === 'pin') writeFiles(this.folderOf(stack), { '.terraform-version': pin })
      else if (action.kind === 'constraint') {
        const { file } = action.evidence!
        const text = readFileSync(join(this.repo, file), 'utf8')
        writeFiles(this.repo, { [file]: text.replace(`"${action.from}"`, `"${action.to}"`) })
      } else if (!replacesProviders) throw new Error(`The rehearsal cannot do this: ${action.text}`)
    }
  }

  private run(stack: LiveStack, ...commands: string[]): Promise<Outcome> {
    const program = stack.dependencies ? 'terragrunt' : 'terraform'
    return this.terraform.shell(this.folderOf(stack), ...commands.map((command) => `${program} ${command}`))
  }

  private folderOf({ name }: LiveStack): string {
    return join(this.repo, name)
  }

  private locationOf(name: string) {
    return { bucket: this.bucket, key: `${name}.tfstate` }
  }

  private filesFor({ name, reads = [], dependencies, hasResource = true }: LiveStack, release: string): Files {
    const backend = this.terraform.backend(release, this.locationOf(name))
    const main = [
      `output "name" {\n  value = "${name}"\n}`,
      hasResource ? 'resource "null_resource" "this" {}' : '',
      ...reads.flatMap((read) => [
        this.terraform.remoteState(release, labelOf(read), this.locationOf(read)),
        `output "${labelOf(read)}" {\n  value = data.terraform_remote_state.${labelOf(read)}.outputs.name\n}`,
      ]),
      ...(dependencies ?? []).map((dependency) => `variable "${labelOf(dependency)}" {}`),
    ]
    const unit = dependencies && [
      `generate "backend" {\n  path = "backend.tf"\n  if_exists = "overwrite"\n  contents = <<EOT\n${backend}EOT\n}`,
      ...dependencies.map(
        (dependency) => `dependency "${labelOf(dependency)}" {\n  config_path = "../../${dependency}"\n}`,
      ),
      `inputs = {\n${dependencies.map((it) => `  ${labelOf(it)} = dependency.${labelOf(it)}.outputs.name\n`).join('')}}\n`,
    ]
    return {
      '.terraform-version': release,
      'main.tf': `${main.join('\n')}\n`,
      ...(unit ? { 'terragrunt.hcl': unit.join('\n') } : { 'backend.tf': backend }),
    }
  }
}
