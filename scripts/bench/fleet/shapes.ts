import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { MODULE_HOST, type SampleRelease, versionsFile } from '@/lib/sample/files'
import { stateFile } from '@/lib/sample/state-file'
import { MODULE_REPO, writeConfig, type WrittenFleet } from '../large-fleet'
import { writeModuleRepo } from './module-repo'
import { countedResource, instancesOf, type Planted, type Write, writerInto } from './organisation'
import { PLAIN_BUCKET, PLAIN_REPO, type PlainStack, writeStacks } from './plain-stacks'

/** A fleet that is large in one way only. */
export interface Shape {
  /** What the size counts. */
  name: string
  /** What is usual in a large fleet. */
  size: number
  write(directory: string, size: number): WrittenFleet
}

const RESOURCE = 'aws_sqs_queue.main'
const PROVIDER = '{ source = "hashicorp/aws", version = "~> 5.0" }'
const INSTANCES_PER_MOVE = 100
const CALLS_PER_STACK = 20
const REFS = 50
const TAG_USERS = 20

export const SHAPES: Shape[] = [
  { name: 'readers of one hub', size: 1000, write: hub },
  { name: 'stacks in one chain', size: 500, write: chain },
  { name: `instances in one state, ${INSTANCES_PER_MOVE} to a \`moved\` block`, size: 10_000, write: movedInstances },
  { name: 'tags of one module repo', size: 500, write: manyTags },
  { name: `calls to ${REFS} module refs`, size: 2000, write: manyCalls },
  { name: 'stacks, each with a waiver', size: 500, write: waiverEach },
  { name: 'stacks, each with a `paths` entry', size: 500, write: pathsEntryEach },
]

function repeat<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index))
}

function fleetOf(directory: string, verdicts: Planted, reads = 0): WrittenFleet {
  const config = writeConfig(directory, [{ repo: PLAIN_REPO, bucket: PLAIN_BUCKET }])
  return { config, verdicts, edges: { dependency: 0, 'remote-state': reads } }
}

function readingFleet(directory: string, stacks: PlainStack[]): WrittenFleet {
  const verdicts: Planted = new Map()
  const reads = writeStacks(stacks, () => 1, writerInto(directory), verdicts)
  return fleetOf(directory, verdicts, reads)
}

/** Every reader blocks the hub. */
function hub(directory: string, readers: number): WrittenFleet {
  const centre: PlainStack = { path: 'hub', version: '1.5.7', validates: true, reads: [] }
  const spokes = repeat(readers, (index) => ({
    path: `readers/${index}`,
    version: '1.5.6',
    validates: false,
    reads: [centre],
  }))
  return readingFleet(directory, [centre, ...spokes])
}

/** Every stack blocks the one before it. */
function chain(directory: string, depth: number): WrittenFleet {
  const stacks: PlainStack[] = []
  for (let index = 0; index < depth; index++)
    stacks.push({ path: `chain/link-${index}`, version: '1.5.6', validates: true, reads: stacks.slice(-1) })
  return readingFleet(directory, stacks)
}

/** Each stack refuses the target, and is ready only if its own waiver is found. */
function waiverEach(directory: string, stacks: number): WrittenFleet {
  const write = writerInto(directory)
  const paths = repeat(stacks, (index) => `stacks/app-${index}`)
  for (const path of paths) {
    writeCaller(write, path, [], [])
    write(`${PLAIN_REPO}/${path}/versions.tf`, versionsFile('< 1.6', PROVIDER))
  }
  const fleet = fleetOf(directory, new Map(paths.map((path) => [path, 'ready'])))
  const waivers = paths.map((path) => `  - { rule: required-version, stacks: [${path}], reason: accepted }\n`)
  appendFileSync(fleet.config, `waivers:\n${waivers.join('')}`)
  return fleet
}

/** Each stack is joined to its state only if its own entry is found. */
function pathsEntryEach(directory: string, stacks: number): WrittenFleet {
  const write = writerInto(directory)
  const paths = repeat(stacks, (index) => `stacks/app-${index}`)
  for (const path of paths) {
    writeCaller(write, path, [], [])
    write(`${PLAIN_REPO}/${path}/main.tf`, 'terraform {\n  backend "s3" {}\n}\n')
  }
  const fleet = fleetOf(directory, new Map(paths.map((path) => [path, 'ready'])))
  const entries = paths.map(
    (path) => `      - { match: ${path}, backend: { bucket: ${PLAIN_BUCKET}, key: ${path}.tfstate } }\n`,
  )
  const repos = `repos:\n  - source: ${PLAIN_REPO}\n    paths:\n${entries.join('')}`
  writeFileSync(fleet.config, readFileSync(fleet.config, 'utf8').replace(/^repos:.*\n/m, repos))
  return fleet
}

/** The last block is missing, so the verdict is right only if the replay gets to the end. */
function movedInstances(directory: string, instances: number): WrittenFleet {
  const resources = repeat(instances / INSTANCES_PER_MOVE + 1, (index) => `${RESOURCE}_${index}`)
  const module = (constraint: string, suffix: string): Record<string, string> => ({
    'versions.tf': versionsFile(constraint, PROVIDER),
    'main.tf': resources.map((name) => countedResource(name + suffix, INSTANCES_PER_MOVE)).join('\n'),
  })
  const moves = resources.map((name) => `moved {\n  from = ${name}\n  to   = ${name}_renamed\n}\n`)
  writeModuleRepo(join(directory, MODULE_REPO), [
    { tag: 'v1.0.0', files: module('< 1.6', '') },
    { tag: 'v2.0.0', files: { ...module('>= 1.3', '_renamed'), 'moved.tf': moves.slice(0, -1).join('\n') } },
  ])
  const addresses = resources.flatMap((name) => instancesOf(`module.call_0.${name}`, INSTANCES_PER_MOVE))
  writeCaller(writerInto(directory), 'large', ['v1.0.0'], addresses)
  return {
    ...fleetOf(directory, new Map([['large', 'needs-work']])),
    mentions: { stack: 'large', text: `module.call_0.${resources.at(-1)}` },
  }
}

/** Only the last tag admits the target, so every stack has to look at all that follow its own. */
function manyTags(directory: string, tags: number): WrittenFleet {
  const releases = releasesOf(tags, tags - 1)
  writeModuleRepo(join(directory, MODULE_REPO), releases)
  const verdicts: Planted = new Map()
  for (const { tag } of releases.filter((_, index) => index % (tags / TAG_USERS) === 0)) {
    writeCaller(writerInto(directory), `at/${tag}`, [tag], instancesOf(`module.call_0.${RESOURCE}`, 1))
    verdicts.set(`at/${tag}`, 'needs-work')
  }
  return { ...fleetOf(directory, verdicts), mentions: { stack: 'at/v1.0.0', text: `v1.${tags - 1}.0` } }
}

/** The later half of the refs admits the target. */
function manyCalls(directory: string, calls: number): WrittenFleet {
  writeModuleRepo(join(directory, MODULE_REPO), releasesOf(REFS, REFS / 2))
  const verdicts: Planted = new Map()
  for (let stack = 0; stack < calls / CALLS_PER_STACK; stack++) {
    const minors = repeat(CALLS_PER_STACK, (call) => (stack + call) % REFS)
    const addresses = minors.map((_, call) => `module.call_${call}.${RESOURCE}[0]`)
    const refs = minors.map((minor) => `v1.${minor}.0`)
    writeCaller(writerInto(directory), `callers/${stack}`, refs, addresses)
    verdicts.set(`callers/${stack}`, minors.every((minor) => minor >= REFS / 2) ? 'ready' : 'needs-work')
  }
  return fleetOf(directory, verdicts)
}

function releasesOf(count: number, firstThatAdmits: number): SampleRelease[] {
  return repeat(count, (minor) => ({
    tag: `v1.${minor}.0`,
    files: {
      'versions.tf': versionsFile(minor < firstThatAdmits ? '< 1.6' : '>= 1.3', PROVIDER),
      'main.tf': `${countedResource(RESOURCE, 1)}\noutput "release" {\n  value = ${minor}\n}\n`,
    },
  }))
}

/** A stack on 1.5.7 that calls the module once at each ref. */
function writeCaller(write: Write, path: string, refs: string[], resources: string[]): void {
  const backend = `terraform {\n  backend "s3" {\n    bucket = "${PLAIN_BUCKET}"\n    key    = "${path}.tfstate"\n  }\n}\n`
  const calls = refs.map(
    (ref, index) => `module "call_${index}" {\n  source = "git::${MODULE_HOST}modules.git?ref=${ref}"\n}\n`,
  )
  write(`${PLAIN_REPO}/.terraform-version`, '1.5.7\n')
  write(`${PLAIN_REPO}/${path}/main.tf`, [backend, ...calls].join('\n'))
  write(`buckets/${PLAIN_BUCKET}/${path}.tfstate`, stateFile(path, { version: '1.5.7', resources }))
}
