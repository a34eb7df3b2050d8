import { request } from 'node:http'
import { serve } from '@/test/support/registry-server'

/** Runs the work against a relay to the S3 server, and returns how many objects it asked for. */
export async function countDownloads(endpoint: string, work: (endpoint: string) => Promise<unknown>): Promise<number> {
  let downloads = 0
  const relay = await serve((incoming, outgoing) => {
    const { url: path = '', method, headers } = incoming
    if (!path.includes('list-type=2')) downloads++
    const forwarded = request(endpoint, { path, method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    )
    incoming.pipe(forwarded).on('error', () => outgoing.destroy())
  })
  await work(relay.url).finally(() => relay.stop())
  return downloads
}
