import { spawn } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3'
import getPort from 'get-port'
import { temporaryDirectory } from './temporary'
import { toolPath } from './tools'

export interface Seaweed {
  endpoint: string
  /** The same server under TLS, if it was given a certificate. */
  secureEndpoint: string
  accessKey: string
  secretKey: string
  client: S3Client
  stop(): Promise<void>
}

const START_MS = 120_000
/** SeaweedFS also takes each port plus this, for gRPC. */
const GRPC_OFFSET = 10_000

/** A real S3 server on loopback, ready for writes. It takes any region, such as us-east-1. */
export async function startSeaweed(tls?: { cert: string; key: string }): Promise<Seaweed> {
  const program = toolPath('seaweedfs', 'weed')
  const [accessKey, secretKey] = ['testkey', 'testsecret']
  const directory = temporaryDirectory()
  const s3Port = await freePortPair()
  const securePort = await freePortPair()
  const args = [
    ...['server', `-dir=${directory}`, '-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-master.telemetry=false'],
    ...[
      `-master.port=${await freePortPair()}`,
      `-volume.port=${await freePortPair()}`,
      `-filer.port=${await freePortPair()}`,
    ],
    ...['-s3', `-s3.port=${s3Port}`, '-s3.port.iceberg=0', '-master.volumeSizeLimitMB=64', '-volume.max=100'],
    ...(tls ? [`-s3.port.https=${securePort}`, `-s3.cert.file=${tls.cert}`, `-s3.key.file=${tls.key}`] : []),
  ]
  const env = { ...process.env, AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey }
  const server = spawn(program, args, { cwd: directory, env, stdio: ['ignore', 'ignore', 'pipe'] })
  let log = ''
  server.stderr.on('data', (chunk: Buffer) => (log = (log + chunk.toString()).slice(-2000)))
  const exited = once(server, 'exit')
  const kill = (): boolean => server.kill('SIGKILL')
  process.once('exit', kill)

  const endpoint = `http://127.0.0.1:${s3Port}`
  const credentials = { accessKeyId: accessKey, secretAccessKey: secretKey }
  const client = new S3Client({ endpoint, region: 'us-east-1', forcePathStyle: true, credentials })
  const stop = async (): Promise<void> => {
    client.destroy()
    process.off('exit', kill)
    kill()
    await exited
    rmSync(directory, { recursive: true, force: true })
  }
  for (const deadline = Date.now() + START_MS; !(await takesWrites(client)); await sleep(250)) {
    if (server.exitCode === null && Date.now() < deadline) continue
    await stop()
    throw new Error(`SeaweedFS did not start:\n${log}`)
  }
  return { endpoint, secureEndpoint: `https://127.0.0.1:${securePort}`, accessKey, secretKey, client, stop }
}

async function takesWrites(client: S3Client): Promise<boolean> {
  const options = { abortSignal: AbortSignal.timeout(20_000) }
  await client.send(new CreateBucketCommand({ Bucket: 'startup' }), options).catch(() => {})
  return client.send(new PutObjectCommand({ Bucket: 'startup', Key: 'probe', Body: 'x'.repeat(4096) }), options).then(
    () => true,
    () => false,
  )
}

/** Both lie below the range that the system gives to outgoing connections. */
async function freePortPair(): Promise<number> {
  const isFree = async (port: number): Promise<boolean> => (await getPort({ port, host: '127.0.0.1' })) === port
  const port = randomInt(12_000, 22_000)
  return (await isFree(port)) && (await isFree(port + GRPC_OFFSET)) ? port : freePortPair()
}
