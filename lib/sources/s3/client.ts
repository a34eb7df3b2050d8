import { S3Client } from '@aws-sdk/client-s3'
import { fromEnv, fromIni, fromNodeProviderChain, fromTemporaryCredentials } from '@aws-sdk/credential-providers'
import type { StateSource } from '@/lib/config/config'
import { CredentialsFault } from './faults'
import { ProxyingHandler } from './request-handler'
import { type AwsSettings, hasKeysInEnvironment } from './settings'

// The SDK's notice about future Node versions is nothing that a user of this release can act on.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true'

export function createClient(source: StateSource, settings: AwsSettings): S3Client {
  const { profile, region, endpoint, hasVirtualHosts, ca } = settings
  const requestHandler = new ProxyingHandler({ keepAlive: true, maxSockets: source.concurrency + 1, ca })
  return new S3Client({
    region,
    profile,
    endpoint,
    forcePathStyle: endpoint !== undefined && !hasVirtualHosts,
    credentials: credentialsOf(source, settings, requestHandler),
    // The SDK's retries end when the headers arrive. Ours also cover the body.
    maxAttempts: 1,
    // Its checksum stream would stand between us and the socket that has to be closed.
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler,
  })
}

type CredentialProvider = ReturnType<typeof fromTemporaryCredentials>

/** The client calls the provider again shortly before what it gave expires. */
function credentialsOf(
  source: StateSource,
  settings: AwsSettings,
  requestHandler: ProxyingHandler,
): CredentialProvider {
  const { profile, region } = settings
  const { role_arn: RoleArn, external_id: ExternalId } = source
  const own = marked('own', ownCredentials(source, settings, requestHandler))
  if (!RoleArn) return own
  const params = { RoleArn, ExternalId, RoleSessionName: 'tfleet' }
  return marked(
    'role',
    fromTemporaryCredentials({ masterCredentials: own, params, clientConfig: { region, profile, requestHandler } }),
  )
}

function ownCredentials(
  source: StateSource,
  { profile, keys }: AwsSettings,
  requestHandler: ProxyingHandler,
): CredentialProvider {
  // A region here would replace a profile's `sso_region`.
  const clientConfig = { requestHandler }
  if (!source.profile && hasKeysInEnvironment()) return fromEnv()
  if (keys) return () => Promise.resolve(keys)
  // A source's profile must not fall back on other credentials, which may be another account's.
  return (source.profile ? fromIni : fromNodeProviderChain)({ profile, clientConfig })
}

/** STS and S3 both say AccessDenied, but the remedies differ. */
function marked(stage: CredentialsFault['stage'], provider: CredentialProvider): CredentialProvider {
  return (properties) =>
    provider(properties).catch((error: unknown) => {
      throw error instanceof CredentialsFault ? error : new CredentialsFault(stage, error)
    })
}
