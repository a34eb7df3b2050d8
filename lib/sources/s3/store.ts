import { Readable } from 'node:stream'
import { GetObjectCommand, ListObjectsV2Command, type ListObjectsV2Output, type S3Client } from '@aws-sdk/client-s3'
import { UserError } from '@/lib/common/errors'
import type { StateSource } from '@/lib/config/config'
import type { Download, ListedObject, ObjectStore, Portion } from '../objects/store'
import { createClient } from './client'
import { answerOf, type Attempted, explainDownload, explainListing, isWrongRegion, TransferFault } from './faults'
import { DEFAULT_PATIENCE, type Patience, type Watch, withRetries } from './retry'
import { type AwsSettings, endpointOf, settingsOf } from './settings'

/**
 * After this many objects in a row get no answer, the bucket is given up: waiting for each timeout would take hours.
 */
const MAX_UNANSWERED = 50

type Connection = Attempted & AwsSettings & { client: S3Client }

export class S3Store implements ObjectStore {
  private readonly patience: Patience
  private connection: Promise<Connection>
  private unanswered = 0
  private lastFault: unknown
  private closed = false

  constructor(
    private readonly source: StateSource,
    patience: Partial<Patience>,
  ) {
    const endpoint = endpointOf(source)
    if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint)))
      throw new UserError('AWS_ENDPOINT_URL must be a URL that starts with http:// or https://.')
    this.patience = { ...DEFAULT_PATIENCE, ...patience }
    this.connection = settingsOf(source).then((settings) => this.connect(settings))
    // A wrong setting is reported by the first request.
    this.connection.catch(() => {})
  }

  async list(): Promise<ListedObject[]> {
    this.unanswered = 0
    const objects: ListedObject[] = []
    const tokens = new Set<string>()
    try {
      for (let token: string | undefined, more = true; more;) {
        const page = await this.request((client, watch) => this.listPage(client, watch, token))
        for (const { Key: key, ETag, Size: size = 0, LastModified, StorageClass: storageClass } of page.Contents ??
          []) {
          const modifiedAt = (LastModified ?? new Date()).toISOString()
          if (key)
            objects.push({ key, etag: unquoted(ETag) ?? `${size}-${modifiedAt}`, size, modifiedAt, storageClass })
        }
        more = Boolean(page.IsTruncated)
        token = page.NextContinuationToken
        if (more && (!token || tokens.has(token)))
          throw new TransferFault('gave a listing with no way to its next page')
        if (token) tokens.add(token)
      }
      return objects
    } catch (error) {
      const { bucket, prefix } = this.source
      const cause = explainListing(error, await this.connection)
      throw new UserError(`Cannot list s3://${bucket}${prefix && `/${prefix}`}: ${cause}.`)
    }
  }

  async get(object: ListedObject, portion: Portion): Promise<Download> {
    if (this.closed) return { kind: 'refused', reason: 'failed', detail: 'The scan ended before the object was read.' }
    if (this.isAbandoned()) return explainDownload(this.lastFault, await this.connection)
    try {
      return await this.request((client, watch) => this.download(client, watch, object, portion))
    } catch (error) {
      this.unanswered = answerOf(error).status ? 0 : this.unanswered + 1
      this.lastFault = error
      return explainDownload(error, await this.connection)
    }
  }

  close(): void {
    this.closed = true
    void this.connection.then(
      ({ client }) => client.destroy(),
      () => {},
    )
  }

  private isAbandoned(): boolean {
    return this.closed || this.unanswered >= MAX_UNANSWERED
  }

  private connect(settings: AwsSettings): Connection {
    return { ...settings, source: this.source, client: createClient(this.source, settings) }
  }

  /** Where the source names no region, goes on in the one that S3 points to. */
  private async request<Result>(send: (client: S3Client, watch: Watch) => Promise<Result>): Promise<Result> {
    const attempt = ({ client }: Connection): Promise<Result> =>
      withRetries(
        this.patience,
        () => this.isAbandoned(),
        (watch) => send(client, watch),
      )
    const first = await this.connection
    try {
      return await attempt(first)
    } catch (error) {
      const { region, ...answer } = answerOf(error)
      if (this.source.region || !isWrongRegion(answer) || !region || region === first.region) throw error
      this.connection = this.connection.then((latest) =>
        latest.region === region ? latest : this.connect({ ...latest, region }),
      )
      return attempt(await this.connection)
    }
  }

  private async listPage(client: S3Client, { signal }: Watch, token?: string): Promise<ListObjectsV2Output> {
    const { bucket: Bucket, prefix, expected_owner: ExpectedBucketOwner } = this.source
    const input = { Bucket, Prefix: prefix || undefined, ContinuationToken: token, ExpectedBucketOwner }
    const page = await client.send(new ListObjectsV2Command(input), { abortSignal: signal })
    // The SDK reads a proxy's web page as an empty listing, which would retire every stack.
    if (page.IsTruncated === undefined || (page.KeyCount ?? 0) > (page.Contents?.length ?? 0))
      throw new TransferFault('gave an answer that is not a complete S3 listing. Check the endpoint')
    return page
  }

  private async download(client: S3Client, watch: Watch, listed: ListedObject, portion: Portion): Promise<Download> {
    const { bucket: Bucket, expected_owner: ExpectedBucketOwner } = this.source
    const Range = portion.kind === 'head' ? `bytes=0-${portion.bytes - 1}` : undefined
    const command = new GetObjectCommand({ Bucket, Key: listed.key, Range, ExpectedBucketOwner })
    const { Body, ContentLength, ETag, LastModified } = await client.send(command, { abortSignal: watch.signal })
    if (!(Body instanceof Readable)) throw new TransferFault('sent no body')
    this.unanswered = 0
    try {
      const object = {
        ...listed,
        etag: unquoted(ETag) ?? listed.etag,
        size: Range ? listed.size : (ContentLength ?? listed.size),
      }
      // The header has whole seconds only, so the listing's time stands unless the object has changed.
      if (object.etag !== listed.etag && LastModified) object.modifiedAt = LastModified.toISOString()
      if (!Range && object.size > portion.bytes) return { kind: 'content', object, bytes: null }
      const length = Math.min(ContentLength ?? object.size, portion.bytes)
      return { kind: 'content', object, bytes: await receive(Body, length, portion, watch) }
    } finally {
      // A body that is left unread keeps its socket, until the pool has none.
      if (!Body.readableEnded) Body.destroy()
    }
  }
}

/** Fills one buffer, since joining chunks would hold a large state twice. */
async function receive(body: Readable, length: number, portion: Portion, watch: Watch): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(length)
  let filled = 0
  for await (const chunk of body as AsyncIterable<Buffer>) {
    watch.heard()
    const copied = chunk.copy(bytes, filled)
    filled += copied
    if (copied === chunk.length) continue
    if (portion.kind === 'head') break
    throw new TransferFault('sent more bytes than it announced')
  }
  if (filled < length) throw new TransferFault('cut the connection')
  return bytes
}

function unquoted(etag: string | undefined): string | undefined {
  return etag?.replaceAll('"', '')
}
