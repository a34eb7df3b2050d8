import { hash } from 'node:crypto'
import type { IncomingHttpHeaders, ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import { text } from 'node:stream/consumers'
import escapeXml from 'escape-html'
import { serve, type Served } from './registry-server'

export interface StubObject {
  body: Buffer
  etag: string
  modifiedAt: Date
  /** The size that is listed, if not the body's. */
  size?: number
  storageClass?: string
}

export interface StubRequest {
  kind: 'list' | 'get' | 'assume-role'
  /** '' but for a `get`. */
  key: string
  /** For a `list`, from 1. */
  page: number
  headers: IncomingHttpHeaders
  /** From the query, or from the form of an `assume-role`. */
  parameters: URLSearchParams
}

export type Fault =
  | { status: number; code: string; message?: string; headers?: Record<string, string> }
  /** A 200 answer with this body. */
  | { body: string }
  /** `hang` never answers. `stall` and `cut` send half of the body, and then wait or hang up. */
  | 'hang'
  | 'stall'
  | 'cut'
  | 'ignore-range'

export interface S3Stub extends Served {
  endpoint: string
  bucket: string
  objects: Map<string, StubObject>
  requests: StubRequest[]
  pageSize: number
  /** How long the credentials of an assumed role last. The stub also stands in for STS. */
  roleLifetimeMs: number
  /** Asked about every request. */
  fault: (request: StubRequest) => Fault | false | undefined | Promise<Fault | false | undefined>
  /** What a process needs to reach the stub, and nothing else. */
  env: Record<string, string>
  put(key: string, body: string | Uint8Array, extra?: Partial<StubObject>): void
  openSockets(): number
}

/** One bucket on loopback, with faults to inject. It checks no signature. */
export async function startS3Stub(
  objects: Record<string, string | Uint8Array> = {},
  bucket = 'states',
): Promise<S3Stub> {
  const sockets = new Set<Socket>()
  const served = await serve(async (incoming, response) => {
    sockets.add(incoming.socket)
    const [path = '', query] = (incoming.url ?? '').split('?')
    const [, named, ...keyParts] = path.split('/').map(decodeURIComponent)
    const key = keyParts.join('/')
    const kind = incoming.method === 'POST' ? 'assume-role' : key ? 'get' : 'list'
    const parameters = new URLSearchParams(kind === 'assume-role' ? await text(incoming) : query)
    const page = Number(parameters.get('continuation-token') ?? 1)
    const request: StubRequest = { kind, key, page, headers: incoming.headers, parameters }
    stub.requests.push(request)

    const fault = await stub.fault(request)
    if (fault === 'hang') return
    if (typeof fault === 'object') return 'body' in fault ? response.end(fault.body) : refuse(response, kind, fault)
    if (kind === 'assume-role') return response.end(assumedRole(stub))
    if (named !== bucket) return refuse(response, kind, { status: 404, code: 'NoSuchBucket' })
    if (kind === 'list') return send(response, Buffer.from(listing(stub, request)), fault)
    const object = stub.objects.get(key)
    if (!object) return refuse(response, kind, { status: 404, code: 'NoSuchKey' })
    response.setHeader('ETag', `"${object.etag}"`).setHeader('Last-Modified', object.modifiedAt.toUTCString())
    const last = fault !== 'ignore-range' && /^bytes=0-(\d+)$/.exec(incoming.headers.range ?? '')?.[1]
    if (last) response.statusCode = 206
    send(response, last ? object.body.subarray(0, Number(last) + 1) : object.body, fault)
  })
  const stub: S3Stub = {
    ...served,
    endpoint: served.url,
    bucket,
    objects: new Map(),
    requests: [],
    pageSize: 1000,
    roleLifetimeMs: 3_600_000,
    fault: () => undefined,
    env: {
      AWS_ENDPOINT_URL: served.url,
      AWS_ACCESS_KEY_ID: 'stub-key',
      AWS_SECRET_ACCESS_KEY: 'stub-secret',
      AWS_REGION: 'us-east-1',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    put(key, content, extra) {
      const body = Buffer.from(content)
      stub.objects.set(key, { body, etag: hash('md5', body), modifiedAt: new Date(), ...extra })
    },
    openSockets: () => [...sockets].filter((socket) => !socket.destroyed).length,
  }
  for (const [key, body] of Object.entries(objects)) stub.put(key, body)
  return stub
}

function send(response: ServerResponse, body: Buffer, fault: Fault | false | undefined): void {
  response.setHeader('Content-Length', body.length)
  if (fault !== 'stall' && fault !== 'cut') return void response.end(body)
  response.write(body.subarray(0, body.length >> 1), () => fault === 'cut' && response.destroy())
}

function refuse(response: ServerResponse, kind: StubRequest['kind'], fault: Extract<Fault, { code: string }>): void {
  const error = `<Error>${elements({ Code: fault.code, Message: fault.message ?? fault.code })}</Error>`
  response.writeHead(fault.status, fault.headers)
  response.end(kind === 'assume-role' ? `<ErrorResponse>${error}</ErrorResponse>` : error)
}

function listing({ objects, pageSize }: S3Stub, { page, parameters }: StubRequest): string {
  const all = [...objects].filter(([key]) => key.startsWith(parameters.get('prefix') ?? ''))
  const shown = all.sort(([a], [b]) => (a < b ? -1 : 1)).slice((page - 1) * pageSize, page * pageSize)
  const contents = shown.map(([Key, { body, etag, modifiedAt, size, storageClass }]) => {
    const fields = { Key, ETag: `"${etag}"`, Size: size ?? body.length, LastModified: modifiedAt.toISOString() }
    return `<Contents>${elements({ ...fields, StorageClass: storageClass ?? 'STANDARD' })}</Contents>`
  })
  const IsTruncated = page * pageSize < all.length
  const header = elements({
    IsTruncated,
    KeyCount: shown.length,
    ...(IsTruncated && { NextContinuationToken: page + 1 }),
  })
  return `<ListBucketResult>${header}${contents.join('')}</ListBucketResult>`
}

function assumedRole({ requests, roleLifetimeMs }: S3Stub): string {
  const credentials = elements({
    AccessKeyId: `role-key-${requests.filter(({ kind }) => kind === 'assume-role').length}`,
    SecretAccessKey: 'role-secret',
    SessionToken: 'role-token',
    Expiration: new Date(Date.now() + roleLifetimeMs).toISOString(),
  })
  return `<AssumeRoleResponse><AssumeRoleResult><Credentials>${credentials}</Credentials></AssumeRoleResult></AssumeRoleResponse>`
}

function elements(fields: Record<string, unknown>): string {
  return Object.entries(fields)
    .map(([name, value]) => `<${name}>${escapeXml(String(value))}</${name}>`)
    .join('')
}
