const OLD =
  'af-south-1 ap-east-1 ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-southeast-1 ap-southeast-2 ca-central-1 cn-north-1 cn-northwest-1 eu-central-1 eu-north-1 eu-south-1 eu-west-1 eu-west-2 eu-west-3 me-south-1 sa-east-1 us-east-1 us-east-2 us-gov-east-1 us-gov-west-1 us-iso-east-1 us-iso-west-1 us-isob-east-1 us-west-1 us-west-2'

/**
 * The S3 backend checks its region against a list that is built in. These are the first releases of Terraform and of
 * OpenTofu that are known to have each region: by running them, and from 1.10 on by the version of
 * hashicorp/aws-sdk-go-base in their go.mod.
 */
const FIRST_KNOWN_IN: [terraform: string, opentofu: string, regions: string][] = [
  ['0.11.0', '1.6.0', OLD],
  ['1.3.0', '1.6.0', 'ap-southeast-3'],
  ['1.5.0', '1.6.0', 'me-central-1'],
  ['1.6.0', '1.6.0', 'ap-south-2 ap-southeast-4 eu-central-2 eu-south-2 il-central-1'],
  ['1.10.0', '1.10.0', 'ap-southeast-5 ca-west-1 eu-isoe-west-1'],
  ['1.11.2', '1.10.0', 'ap-southeast-7 mx-central-1 us-isof-east-1 us-isof-south-1'],
  ['1.13.5', '1.11.0', 'ap-east-2'],
  ['1.14.0', '1.11.0', 'ap-southeast-6 eusc-de-east-1'],
  ['1.14.9', '1.11.10', 'us-isob-west-1'],
]

/** In the form of `names.json`. */
export const REGIONS: Record<string, string[]> = Object.fromEntries(
  FIRST_KNOWN_IN.flatMap(([terraform, opentofu, regions]) =>
    regions.split(' ').map((region) => [`region:${region}`, [`${terraform}-`, `${opentofu}-`]]),
  ),
)
