import { UserError } from '@/lib/common/errors'
import type { RepoCode } from '@/lib/fleet/code/select-stacks'
import { WorkspaceIndex } from '@/lib/fleet/code/workspace-index'
import type { SourceStatus, StackCode } from '@/lib/fleet/model'
import { afterScan, type CodeReading } from '@/lib/fleet/readings'
import { saveCodeReading } from '@/lib/store/code-readings'
import { addFigures } from '@/lib/store/scans'
import { saveCodeStatus } from '@/lib/store/sources'
import { objectLocations } from '@/lib/store/state-objects'
import { stacksOf } from '../assemble'
import { whyNoStack } from '../empty-sources'
import { modulesStatus, readConfiguredModules } from '../read-modules'
import { readRepo } from '../read-repo'
import { refuseEmptied, refuseReplaced, sharesStack } from '../retirement'
import { orderFor, type ScanSession, sourceNamed } from '../session'
import type { TaskResult, TaskRunner } from './task'

interface CodeResult {
  reading: CodeReading
  status: SourceStatus
  parsed: number
}

export const readLiveRepo: TaskRunner = async (session, task, onProgress) => {
  const { db, config } = session
  const source = sourceNamed(config.repos, task.source)
  const buckets = config.states.map(({ name }) => name)
  const workspaces = new WorkspaceIndex(await objectLocations(db, buckets))
  const earlier = await session.storedReading(source.name)
  const result = await readRepo(await session.workbench(), {
    source,
    workspaces,
    earlier: afterScan(earlier),
    onProgress,
  })
  checkStacks(session, stacksOf(source.name, result.reading), stacksOf(source.name, earlier).stacks)
  return storing(session, result, earlier)
}

/** Throws before anything is written, so that the last reading stays. */
function checkStacks({ allowRetireAll }: ScanSession, now: RepoCode, before: StackCode[]): void {
  const whyEmpty = whyNoStack(now)
  if (before.length === 0) {
    if (whyEmpty) throw new UserError(whyEmpty)
  } else if (!allowRetireAll && !sharesStack(before, now.stacks)) {
    throw new UserError(whyEmpty ? refuseEmptied(whyEmpty) : refuseReplaced(now.repo, 'stacks'))
  }
}

export const readModuleRepos: TaskRunner = async (session, task, onProgress) => {
  const { name } = sourceNamed(orderFor(session.config).sources, task.source)
  onProgress({ source: name, activity: 'reading tags', done: 0, total: 0 })
  const status = modulesStatus(new Date().toISOString())
  const earlier = await session.storedReading(name)
  const reading = await readConfiguredModules(await session.workbench(), afterScan(earlier))
  return storing(session, { reading, status, parsed: 0 }, earlier)
}

function storing(session: ScanSession, { reading, status, parsed }: CodeResult, earlier: CodeReading): TaskResult {
  return {
    async write(tx) {
      await saveCodeReading(tx, status.name, reading, earlier)
      await saveCodeStatus(tx, status)
      await addFigures(tx, session.scanId, { foldersParsed: parsed })
    },
    afterWrite: () => session.remember(status.name, reading),
  }
}
