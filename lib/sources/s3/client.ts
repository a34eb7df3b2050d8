import { S3Client } from '@aws-sdk/client-s3'
import { fromIni, fromNodeProviderChain, fromTemporaryCredentials } from '@aws-sdk/credential-providers'
import type { StateSource } from '@/lib/config/config'
import { CredentialsFault } from './faults'

/** S3 answers here for a bucket of any region, if only to say where it is. */
const FALLBACK_REGION = 'us-east-1'

// The SDK's notice about future Node versions is nothing that a user of this release can act on.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true'

export function endpointOf(source: StateSource): string | undefined {
  return source.endpoint || process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL || undefined
}

export async function initialRegion({ region, profile }: StateSource): Promise<string> {
  return region ?? new S3Client({ profile }).config.region().catch(() => FALLBACK_REGION)
}

export function createClient(source: StateSource, region: string): S3Client {
  const endpoint = endpointOf(source)
  const agent = { keepAlive: true, maxSockets: source.concurrency + 1 }
  return new S3Client({
    region,
    profile: source.profile,
    endpoint,
    forcePathStyle: endpoint !== undefined,
    credentials: credentialsOf(source, region),
    // The SDK's retries end when the headers arrive. Ours also cover the body.
    maxAttempts: 1,
    // Its checksum stream would stand between us and the socket that has to be closed.
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { httpAgent: agent, httpsAgent: agent },
  })
}

type CredentialProvider = ReturnType<typeof fromTemporaryCredentials>

/** The client calls the provider again shortly before what it gave expires. */
function credentialsOf(source: StateSource, region: string): CredentialProvider {
  const { profile, role_arn: RoleArn, external_id: ExternalId } = source
  // A source's profile must not fall back on other credentials, which may be another account's.
  const own = marked('own', profile ? fromIni({ profile }) : fromNodeProviderChain())
  if (!RoleArn) return own
  const params = { RoleArn, ExternalId, RoleSessionName: 'tfleet' }
  return marked('role', fromTemporaryCredentials({ masterCredentials: own, params, clientConfig: { region, profile } }))
}

/** STS and S3 both say AccessDenied, but the remedies differ. */
function marked(stage: CredentialsFault['stage'], provider: CredentialProvider): CredentialProvider {
  return (properties) =>
    provider(properties).catch((error: unknown) => {
      throw error instanceof CredentialsFault ? error : new CredentialsFault(stage, error)
    })
}
