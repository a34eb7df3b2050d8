import pMap from 'p-map'
import type { StackFacts } from '@/lib/analysis'
import { cached, groupBy, required, uniqueBy } from '@/lib/common/collections'
import type { Config } from '@/lib/config/config'
import { readFolder } from '@/lib/fleet/code/read-folder'
import { RepoContext } from '@/lib/fleet/code/repo-context'
import type { RootModule } from '@/lib/fleet/code/root-module'
import { WorkspaceIndex } from '@/lib/fleet/code/workspace-index'
import type { StackCode } from '@/lib/fleet/model'
import type { Diagnostic, Validation } from '@/lib/fleet/validation'
import { Workbench } from '@/lib/scan/workbench'
import { formatRelease } from '@/lib/terraform/version'
import { digestOfChanges, type Verification } from '@/lib/upgrades'
import type { Binary } from './binary'
import { type CopyRequest, copyStack, NoCopy } from './copy-stack'
import { OWN_SUMMARIES } from './own-summaries'
import { type Answer, noAnswer, type RunSettings, Validator } from './validate-copy'
import { locate, type WorkingCopy } from './working-copy'

export interface StackToVerify {
  facts: StackFacts
  code: StackCode
  verification: Verification
  binary: Binary
}

export interface VerifiedStack {
  name: string
  validation: Validation
  /** For the terminal alone. */
  errors: (Pick<Diagnostic, 'at'> & { summary: string; detail: string })[]
}

export interface VerifySettings extends RunSettings {
  config: Config
  cacheDirectory: string
  concurrency: number
  onProgress(done: number, total: number): void
}

type Copied = StackToVerify & { copy: WorkingCopy | NoCopy }

const MAX_DIAGNOSTICS = 50

/** `runs` is the number of distinct copies that the binary checked. */
export async function verifyStacks(
  stacks: StackToVerify[],
  settings: VerifySettings,
): Promise<{ verified: VerifiedStack[]; runs: number }> {
  const copied = await copyStacks(stacks, settings)
  const runs = groupBy(copied, ({ copy }) => (copy instanceof NoCopy ? null : copy.key))
  runs.delete(null)
  const validator = new Validator(settings)
  const answers = new Map<string | null, Answer>()
  settings.onProgress(0, runs.size)
  await pMap(
    runs,
    async ([key, [first]]) => {
      const { copy, binary } = required(first)
      if (!(copy instanceof NoCopy)) answers.set(key, await validator.validate(copy, binary))
      settings.onProgress(answers.size, runs.size)
    },
    // Every run must have ended before its folder is deleted.
    { concurrency: settings.concurrency, stopOnError: false },
  ).catch((error: unknown) => {
    throw error instanceof AggregateError ? error.errors[0] : error
  })
  const verifiedAt = new Date().toISOString()
  const answerFor = ({ copy }: Copied): Answer =>
    copy instanceof NoCopy ? noAnswer('unread', copy.message) : required(answers.get(copy.key))
  return { verified: copied.map((stack) => verifiedStack(stack, answerFor(stack), verifiedAt)), runs: runs.size }
}

/** Every copy is made before the first run, so that an edit during a long run cannot get into one. */
async function copyStacks(stacks: StackToVerify[], { config, cacheDirectory }: VerifySettings): Promise<Copied[]> {
  const bench = await Workbench.open(config, cacheDirectory)
  const shared: Pick<CopyRequest, 'loader' | 'offline' | 'texts' | 'bodies'> = {
    loader: bench.reader.loader,
    offline: config.modules.offline,
    texts: new Map(),
    bodies: new Map(),
  }
  try {
    const copied: Copied[] = []
    for (const source of config.repos) {
      const repo = new RepoContext(source, await bench.openRepo(source), bench.reader, new WorkspaceIndex([]), {
        isTraced: false,
        suggests: false,
      })
      const inRepo = stacks.filter(({ code }) => code.repo === source.name)
      for (const [folder, inFolder] of groupBy(inRepo, ({ code }) => code.runSettings?.stackFolder ?? code.path)) {
        const roots = await rootModulesIn(bench, repo, folder)
        for (const stack of inFolder) {
          const { code, verification, binary } = stack
          const root = roots.get(`${code.path} ${code.digest}`)
          const copy = root
            ? await copyWhenFetched(bench, { ...shared, code, root, verification, binary: binary.release })
            : new NoCopy('Its code changed while it was being read.')
          copied.push({ ...stack, copy })
        }
      }
    }
    return copied
  } finally {
    await bench.close()
  }
}

async function rootModulesIn(bench: Workbench, repo: RepoContext, folder: string): Promise<Map<string, RootModule>> {
  const roots = new Map<string, RootModule>()
  repo.onRootModule = (root, digest) => void cached(roots, `${root.directory} ${digest}`, () => root)
  while (!readFolder(repo, folder).result && (await bench.fetchWanted())) roots.clear()
  return roots
}

async function copyWhenFetched(bench: Workbench, request: CopyRequest): Promise<WorkingCopy | NoCopy> {
  for (;;) {
    try {
      return copyStack(request)
    } catch (error) {
      if (!(error instanceof NoCopy)) throw error
      if (!error.isPending || !(await bench.fetchWanted())) return error
    }
  }
}

function verifiedStack(stack: Copied, { result, reason, errors }: Answer, verifiedAt: string): VerifiedStack {
  const { facts, code, verification, binary, copy } = stack
  const files = copy instanceof NoCopy ? [] : copy.files
  const located = errors.map(({ summary, detail, index, line }) => ({ summary, detail, ...locate(files[index], line) }))
  const diagnostics = (result === 'refused' ? located : []).map(({ summary, address, at }) => ({
    summary: OWN_SUMMARIES.has(summary) ? summary : null,
    address,
    at,
  }))
  return {
    name: facts.name,
    errors: located,
    validation: {
      stack: facts.id,
      path: code.path,
      target: verification.target,
      binary: formatRelease(binary.release),
      code: code.digest ?? '',
      changes: digestOfChanges(verification),
      verifiedAt,
      result,
      reason,
      diagnostics: uniqueBy(diagnostics, (each) => JSON.stringify(each)).slice(0, MAX_DIAGNOSTICS),
    },
  }
}
