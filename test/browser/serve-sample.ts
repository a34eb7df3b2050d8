import { startServer } from '../support/server'

/** One server with the sample fleet for the whole run, unless TFLEET_TEST_URL names one. */
export default async function serveSample() {
  if (process.env.TFLEET_TEST_URL) return undefined
  const server = await startServer(['--sample'])
  process.env.TFLEET_TEST_URL = server.url
  return async () => void (await server.stop())
}
