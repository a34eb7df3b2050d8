import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { S3Client } from '@aws-sdk/client-s3'
import { loadSharedConfigFiles } from '@smithy/core/config'
import { UserError } from '@/lib/common/errors'
import type { StateSource } from '@/lib/config/config'
import { causeOf } from '../system-errors'

/** S3 answers here for a bucket of any region of the standard partition, if only to say where it is. */
const FALLBACK_REGION = 'us-east-1'

/** How a source is reached. The AWS CLI reads some settings that the SDK does not, and these follow the CLI. */
export interface AwsSettings {
  profile: string | undefined
  /** The profile's keys, if their names are in capitals, as when they are pasted from a shell. The SDK misses those. */
  keys: { accessKeyId: string; secretAccessKey: string; sessionToken: string | undefined } | undefined
  region: string
  endpoint: string | undefined
  /** The endpoint takes the bucket in the host name, not in the path. */
  hasVirtualHosts: boolean
  /** The certificates to trust, in place of Node's. */
  ca: Buffer | undefined
}

export function endpointOf(source: StateSource): string | undefined {
  return source.endpoint || process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL || undefined
}

export function profileOf(source: StateSource): string | undefined {
  return source.profile || process.env.AWS_PROFILE || process.env.AWS_DEFAULT_PROFILE || undefined
}

/** For the AWS CLI and Terraform these outrank AWS_PROFILE. For the SDK they would not. */
export function hasKeysInEnvironment(): boolean {
  return Boolean(process.env.AWS_ACCESS_KEY_ID && process.env.AWS_SECRET_ACCESS_KEY)
}

export async function settingsOf(source: StateSource): Promise<AwsSettings> {
  const { env } = process
  const profile = profileOf(source)
  const { configFile, credentialsFile } = await loadSharedConfigFiles({ ignoreCache: true })
  const written = { ...configFile[profile ?? 'default'], ...credentialsFile[profile ?? 'default'] }
  const section = Object.fromEntries(Object.entries(written).map(([name, value]) => [name.toLowerCase(), value]))
  const { aws_access_key_id: accessKeyId, aws_secret_access_key: secretAccessKey } = section
  const isMissedBySdk = !section.role_arn && !(written.aws_access_key_id && written.aws_secret_access_key)
  const bundles = {
    AWS_CA_BUNDLE: env.AWS_CA_BUNDLE,
    "the AWS profile's ca_bundle": section.ca_bundle,
    REQUESTS_CA_BUNDLE: env.REQUESTS_CA_BUNDLE,
  }
  const [setting, path] = Object.entries(bundles).find(([, value]) => value) ?? []
  const ignoresEndpoints = /^true$/i.test(
    env.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS ?? section.ignore_configured_endpoint_urls ?? '',
  )
  const ofProfile = configFile[`services.${section.services}`]?.['s3.endpoint_url'] || section.endpoint_url
  return {
    profile,
    keys:
      isMissedBySdk && accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken: section.aws_session_token }
        : undefined,
    region:
      source.region || env.AWS_REGION || env.AWS_DEFAULT_REGION || section.region || (await regionOfInstance(profile)),
    endpoint: endpointOf(source) ?? (ignoresEndpoints ? undefined : ofProfile || undefined),
    hasVirtualHosts: section['s3.addressing_style'] === 'virtual',
    ca: setting && path ? readBundle(setting, path) : undefined,
  }
}

/** When nothing names a region, the SDK asks the EC2 instance that it runs on, as the CLI does. */
function regionOfInstance(profile: string | undefined): Promise<string> {
  return new S3Client({ profile }).config.region().catch(() => FALLBACK_REGION)
}

function readBundle(setting: string, path: string): Buffer {
  const refuse = (cause: string): never => {
    throw new UserError(`Cannot use ${path}, which ${setting} names: ${cause}.`)
  }
  let bundle: Buffer
  try {
    bundle = readFileSync(path.replace(/^~(?=\/)/, homedir))
  } catch (error) {
    return refuse(causeOf(error))
  }
  return bundle.includes('CERTIFICATE-----') ? bundle : refuse('it holds no certificate in PEM form')
}
