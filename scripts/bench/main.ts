// `npm run bench -- [NAME...]` prints a Markdown table. A missed target is shown, and a wrong answer fails the run.
import { cpus, loadavg, totalmem, type } from 'node:os'
import { TABLE_HEAD, tableLine } from './figures'
import { Lab, type Row } from './lab'
import { check } from './rows/check'
import { firstScan } from './rows/first-scan'
import { graph } from './rows/graph'
import { hcl } from './rows/hcl'
import { pages } from './rows/pages'
import { rescan } from './rows/rescan'
import { scale } from './rows/scale'
import { server } from './rows/server'
import { shapes } from './rows/shapes'
import { soak } from './rows/soak'
import { targets } from './rows/targets'

const ROWS = new Map<string, Row>(
  Object.entries({ check, targets, hcl, shapes, server, pages, graph, 'first-scan': firstScan, rescan, scale, soak }),
)

function describeMachine(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`
  const load = `load average ${loadavg()[0]?.toFixed(1)} at the start`
  return `${cpus().length} CPUs (${cpus()[0]?.model}), ${memory}, ${type()}, Node ${process.versions.node}; ${load}.`
}

const names = process.argv.slice(2)
const unknown = names.find((name) => !ROWS.has(name))
if (unknown !== undefined) {
  console.error(`There is no benchmark called "${unknown}". The names are ${[...ROWS.keys()].join(', ')}.`)
  process.exit(2)
}

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true'
// Exit handlers stop the servers and remove the fleets.
process.once('SIGINT', () => process.exit(130))
console.log(`${describeMachine()}\n\n${TABLE_HEAD}`)
const lab = new Lab()
try {
  for (const [name, row] of ROWS) {
    if (names.length > 0 && !names.includes(name)) continue
    for await (const figure of row(lab)) console.log(tableLine(figure))
  }
} finally {
  await lab.close()
}
