import * as z from 'zod'
import { certificateFault } from '@/lib/common/certificates'
import { codeOf, messageOf } from '@/lib/common/errors'
import { ProxyFault } from '@/lib/common/proxy'
import { redactUrls } from '@/lib/common/text'
import type { StateSource } from '@/lib/config/config'
import type { Download } from '../objects/store'
import { causeOf } from '../system-errors'
import { profileOf } from './settings'

/** A fault that tfleet found itself, so its message is safe to show. */
export class TransferFault extends Error {}

export class CredentialsFault extends Error {
  constructor(
    readonly stage: 'own' | 'role',
    cause: unknown,
  ) {
    super('No credentials', { cause })
  }
}

const answerSchema = z.object({
  name: z.string(),
  $metadata: z.object({ httpStatusCode: z.number().optional() }).optional(),
  $response: z.object({ headers: z.record(z.string(), z.string()) }).optional(),
  Region: z.string().optional(),
})

interface Answer {
  code: string
  /** Undefined if the server did not answer. */
  status?: number
  region?: string
}

export function answerOf(error: unknown): Answer {
  const { name = 'Error', $metadata, $response, Region } = answerSchema.safeParse(error).data ?? {}
  const region = $response?.headers['x-amz-bucket-region'] ?? Region
  return {
    code: name,
    status: $metadata?.httpStatusCode,
    region: /^[a-z\d-]+$/.test(region ?? '') ? region : undefined,
  }
}

const EXPIRED = /^(ExpiredToken(Exception)?|TokenRefreshRequired|RequestExpired)$/
const REJECTED = /^(InvalidAccessKeyId|SignatureDoesNotMatch|InvalidToken|InvalidClientTokenId)$/
const RENEW = 'the AWS credentials have expired. Sign in again, for example with `aws sso login`, or renew the keys'

const TRUST = "Set AWS_CA_BUNDLE, or ca_bundle in the AWS profile, to a PEM file with that CA's certificate"

export function isTransient(error: unknown): boolean {
  if (error instanceof CredentialsFault) return error.stage === 'role' && isTransient(error.cause)
  if (error instanceof ProxyFault) return !error.isLasting
  if (certificateFault(error, TRUST)) return false
  const { code, status = 0 } = answerOf(error)
  // After a skewed request the SDK has corrected its clock.
  if (/^(RequestTimeout|RequestTimeTooSkewed|Throttling|KMS\.ThrottlingException)$/.test(code)) return true
  return status < 300 || status === 429 || status >= 500
}

export interface Attempted {
  source: StateSource
  region: string
  endpoint: string | undefined
}

export function explainListing(error: unknown, attempted: Attempted): string {
  const { code, status } = answerOf(error)
  const { bucket, expected_owner: owner } = attempted.source
  if (code === 'NoSuchBucket') return 'there is no such bucket. Check its name'
  const general = explainGeneral(error, attempted)
  if (general || status !== 403) return general ?? explainTransfer(error, attempted)
  const otherOwner = owner ? `, or the bucket does not belong to account ${owner}, which expected_owner requires` : ''
  return `access is denied. The credentials need s3:ListBucket on arn:aws:s3:::${bucket}${otherOwner}`
}

export function explainDownload(error: unknown, attempted: Attempted): Download {
  const { code, status } = answerOf(error)
  if (code === 'NoSuchKey') return { kind: 'gone' }
  if (code === 'InvalidObjectState')
    return { kind: 'refused', reason: 'archived', detail: 'The object is archived. Restore it, or exclude it.' }
  const general = explainGeneral(error, attempted)
  const forbidden = general ? null : explainRefusal(code, status, messageOf(error))
  if (forbidden) return { kind: 'refused', reason: 'forbidden', detail: forbidden }
  const detail = `The object could not be downloaded: ${general ?? explainTransfer(error, attempted)}.`
  return { kind: 'refused', reason: 'failed', detail }
}

function explainRefusal(code: string, status: number | undefined, message: string): string | null {
  if (code.startsWith('KMS.') && code !== 'KMS.ThrottlingException')
    return `The object's KMS key cannot be used (${code}). Check that it exists and is enabled.`
  if (status === 400 && /Server Side Encryption/i.test(message))
    return "The object is encrypted with a customer's own key (SSE-C), which tfleet does not take."
  if (status !== 403) return null
  if (!/kms|customer master key/i.test(message)) return 'Access is denied. The credentials need s3:GetObject on it.'
  const key = /arn:[\w-]+:kms:[\w:/-]+/.exec(message)?.[0] ?? "the object's KMS key"
  return `The object is encrypted with KMS. The credentials need kms:Decrypt on ${key}, and the key's policy must allow it.`
}

/** Faults of the credentials or the region, which any request can meet. */
function explainGeneral(error: unknown, { source, region }: Attempted): string | null {
  if (error instanceof CredentialsFault) return explainCredentials(error, source)
  const { code, status, region: actual } = answerOf(error)
  if (EXPIRED.test(code)) return RENEW
  if (REJECTED.test(code)) return `the AWS credentials were rejected (${code}). Check the key and its secret`
  if (code === 'RequestTimeTooSkewed') return "this machine's clock is too far off"
  if (!isWrongRegion({ code, status })) return null
  return actual
    ? `the bucket is in ${actual}, not in ${region}. Set "region: ${actual}" for this source`
    : `the bucket is not in ${region}. Set "region" for this source`
}

export function isWrongRegion({ code, status }: Answer): boolean {
  return (
    status === 301 || status === 307 || /^(AuthorizationHeaderMalformed|IllegalLocationConstraintException)$/.test(code)
  )
}

/** A provider's own message is never shown: that of a `credential_process` can hold its output. */
function explainCredentials({ stage, cause }: CredentialsFault, source: StateSource): string {
  const { code, status } = answerOf(cause)
  const transport = cause instanceof ProxyFault ? cause.message : certificateFault(cause, TRUST)
  if (transport) return `the AWS service that gives the credentials cannot be reached: ${transport}`
  if (EXPIRED.test(code) || /expired|sso login/i.test(messageOf(cause))) return RENEW
  if (stage === 'role') {
    const problem = `the role ${source.role_arn} could not be assumed (${status ? code : causeOf(cause)})`
    return code === 'AccessDenied' ? `${problem}. Check sts:AssumeRole, its trust policy and external_id` : problem
  }
  const profile = profileOf(source)
  if (profile)
    return `the AWS profile "${profile}" gave no credentials. Check that it exists and that you are signed in`
  return 'no AWS credentials were found. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY'
}

/** The SDK's parse errors quote the body, so only codes are shown. */
function explainTransfer(error: unknown, { endpoint, region }: Attempted): string {
  const server = endpoint ? redactUrls(endpoint) : `S3 in ${region}`
  const { code, status } = answerOf(error)
  if (error instanceof TransferFault) return `${server} ${error.message}`
  const transport = error instanceof ProxyFault ? error.message : certificateFault(error, TRUST)
  if (transport) return `${server} cannot be reached: ${transport}`
  if (code === 'SlowDown') return `${server} kept answering SlowDown. Lower "concurrency" for this source`
  if (status && status >= 300) return `${server} answered ${status} (${code})`
  if (codeOf(error) === 'ECONNRESET') return `${server} cut the connection`
  if (status) return `${server} gave an answer that is not S3's. Check the endpoint`
  return `${server} cannot be reached (${codeOf(error) ? causeOf(error) : code}). Check the endpoint and the network`
}
