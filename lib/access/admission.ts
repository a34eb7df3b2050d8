import type { OidcSettings } from './settings'

export type Claims = Record<string, unknown>

type Rules = Pick<OidcSettings, 'allowed_domains' | 'allowed_groups' | 'groups_claim'>

/** An allowed domain or an allowed group is enough. An address counts only if the provider has verified it. */
export function isAdmitted(claims: Claims, rules: Rules): boolean {
  const { email, email_verified: verified } = claims
  // Amazon Cognito's userinfo gives the flag as text.
  const isVerified = verified === true || verified === 'true'
  const domain = isVerified && typeof email === 'string' ? /@([^@]+)$/.exec(email)?.[1]?.toLowerCase() : undefined
  const groups: unknown[] = [claims[rules.groups_claim]].flat()
  return (
    rules.allowed_domains.some((allowed) => allowed.replace(/^@/, '').toLowerCase() === domain) ||
    rules.allowed_groups.some((allowed) => groups.includes(allowed))
  )
}

export function nameIn({ email, preferred_username: username, sub }: Claims): string {
  return String([email, username, sub].find((claim) => typeof claim === 'string' && claim !== ''))
}
