import { startServer, type Server } from '@/test/support/server'
import { type Installation, type Lab, USUAL_STACKS } from './lab'
import type { LargeFleet } from './large-fleet'
import { timeScan } from './scans'

export interface ServedFleet {
  fleet: LargeFleet
  installation: Installation
  server: Server
}

/** The production server on a scanned fleet. It starts no scan of its own, and the caller stops it. */
export async function serveFleet(lab: Lab): Promise<ServedFleet> {
  const fleet = lab.fleet(USUAL_STACKS)
  const installation = await lab.installation()
  await timeScan(installation, ['--config', fleet.config])
  return { fleet, installation, server: await startServer(['--no-scan'], { env: installation.env }) }
}
