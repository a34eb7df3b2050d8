import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, it } from 'vitest'
import { emptyMemoryDatabase } from '../support/database'
import { query } from '../support/postgres'
import { describeReleasedDatabases } from './released-databases'
import { describeStore } from './store-contract'

describeStore(emptyMemoryDatabase)
describeReleasedDatabases(emptyMemoryDatabase)

it('keeps no answer in memory once the bridge has sent it', async () => {
  const url = await emptyMemoryDatabase()
  setFlagsFromString('--expose-gc')
  const collectGarbage = runInNewContext('gc')
  const heapAfter = async (queries: number) => {
    for (let count = 0; count < queries; count++)
      expect(await query(url, "SELECT repeat('x', 1000) || n FROM generate_series(1, 2000) n")).toHaveLength(2000)
    collectGarbage()
    return process.memoryUsage().heapUsed
  }
  const before = await heapAfter(1)
  // The answers come to 60 MB.
  expect((await heapAfter(30)) - before).toBeLessThan(15e6)
})

it('keeps nothing in memory for a connection that has closed', async () => {
  const url = await emptyMemoryDatabase()
  const usedAfter = async (connections: number) => {
    for (let count = 0; count < connections; count++) await query(url, 'SELECT 1')
    const used = "SELECT used_bytes::int AS bytes FROM pg_backend_memory_contexts WHERE name = 'TopMemoryContext'"
    return (await query(url, used))[0].bytes
  }
  await usedAfter(1)
  expect(await usedAfter(1)).toBe(await usedAfter(50))
})
