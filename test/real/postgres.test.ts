import { afterAll, beforeAll, expect, it } from 'vitest'
import { orderFor } from '@/lib/scan/session'
import { startCommandScan } from '@/lib/store/scans'
import { abandonScan, claimTask, finishTask, runnableTasks, runningScan } from '@/lib/store/tasks'
import { describeEmptySources } from '../scan/empty-sources'
import { describeModuleOutages } from '../scan/module-outages'
import { describeScans } from '../scan/scan-contract'
import { describeSourceFaults } from '../scan/source-faults'
import { configOf } from '../sources/settings'
import { describeReleasedDatabases } from '../store/released-databases'
import { describeStore } from '../store/store-contract'
import { openStore } from '../support/database'
import { type Postgres, startPostgres } from '../support/postgres'

let postgres: Postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

const makeDatabase = () => postgres.createDatabase()

describeStore(makeDatabase)
describeScans(makeDatabase)
describeSourceFaults(makeDatabase)
describeModuleOutages(makeDatabase)
describeEmptySources(makeDatabase)
describeReleasedDatabases(makeDatabase)

// The embedded database runs one transaction at a time, so this cannot arise there.
it('does not give up on a scan whose result is being written', async () => {
  const { db } = await openStore(await makeDatabase())
  const scanId = await startCommandScan(db, orderFor(configOf({ states: ['s3://states'] })))
  const scan = (await runningScan(db))!
  const task = await claimTask(db, (await runnableTasks(db, scanId!))[0]!.id)
  expect(await finishTask(db, task!, () => abandonScan(db, scan))).toBe(true)
  expect(await runningScan(db)).toMatchObject({ id: scanId })
  await abandonScan(db, scan)
  expect(await runningScan(db)).toBeNull()
})
