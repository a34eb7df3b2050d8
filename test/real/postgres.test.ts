import { afterAll, beforeAll } from 'vitest'
import { describeScans } from '../scan/scan-contract'
import { describeSourceFaults } from '../scan/source-faults'
import { describeReleasedDatabases } from '../store/released-databases'
import { describeStore } from '../store/store-contract'
import { type Postgres, startPostgres } from '../support/postgres'

let postgres: Postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

const makeDatabase = () => postgres.createDatabase()

describeStore(makeDatabase)
describeScans(makeDatabase)
describeSourceFaults(makeDatabase)
describeReleasedDatabases(makeDatabase)
