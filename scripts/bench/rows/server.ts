import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import type { GraphAnswer } from '@/app/api/v1/graph/answers'
import { formatBytes, formatTime, median, under } from '../figures'
import type { Row } from '../lab'
import { timeScan } from '../scans'
import { NEW_TARGETS, serveFleet } from '../served-fleet'
import { repeatedly, timed } from '../timing'

const RESCANS = 4
const FIRST_GRAPH_MS = 1000
const MOST_BYTES = 700e6

export const server: Row = async function* (lab) {
  const { fleet, installation, server, startTime } = await serveFleet(lab)
  const get = async (path: string): Promise<string> => {
    const response = await fetch(new URL(path, server.url))
    assert.equal(response.status, 200, `${path} answered ${response.status}.`)
    return response.text()
  }
  const timeGraph = async (scan: number): Promise<number> => {
    const { time, result } = await timed(() => get('/api/v1/graph'))
    const graph = JSON.parse(result) as GraphAnswer
    assert.deepEqual([graph.scan, graph.nodes.length], [scan, fleet.stacks])
    return time
  }
  try {
    yield { work: 'Server start, until it prints its URL', measured: formatTime(startTime) }
    yield under('First graph after a start', await timeGraph(1), FIRST_GRAPH_MS)
    const afterScans = await repeatedly(RESCANS, async (round) => {
      await timeScan(installation, ['--config', fleet.config])
      const { time: untilShown } = await timed(() => get('/api/v1/status'))
      return { untilShown, graph: await timeGraph(round + 2) }
    })
    const untilShown = median(afterScans.map((times) => times.untilShown))
    yield { work: 'From the end of a scan until the server shows it', measured: formatTime(untilShown) }
    yield under('First graph after that', median(afterScans.map(({ graph }) => graph)), FIRST_GRAPH_MS)
    for (const target of NEW_TARGETS) for (const path of ['/', '/api/v1/graph']) await get(`${path}?target=${target}`)
    const kibibytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.process.pid)], { encoding: 'utf8' }))
    const work = `Server's memory after ${NEW_TARGETS.length} targets and ${RESCANS} rescans`
    yield under(work, kibibytes * 1024, MOST_BYTES, formatBytes)
  } finally {
    await server.stop()
  }
}
