import { codeOf } from './errors'

const UNKNOWN_AUTHORITY =
  /^(UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER_CERT(_LOCALLY)?|SELF_SIGNED_CERT_IN_CHAIN|DEPTH_ZERO_SELF_SIGNED_CERT|CERT_UNTRUSTED|CERT_SIGNATURE_FAILURE)$/

/** For the hosts that have no setting of their own. */
export const TRUST_IN_NODE = "Set NODE_EXTRA_CA_CERTS to a PEM file with its CA's certificate"

/**
 * What is wrong with a server's certificate, as a clause about that server. Null for any other error.
 * @param howToTrust a sentence that names the setting for a private CA
 */
export function certificateFault(error: unknown, howToTrust: string): string | null {
  const code = codeOf(error) ?? ''
  if (UNKNOWN_AUTHORITY.test(code)) return `its certificate is from a CA that is not trusted (${code}). ${howToTrust}`
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return 'its certificate is for another host name'
  if (/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/.test(code))
    return "its certificate has expired or is not valid yet. Check it, and this machine's clock"
  return error instanceof Error && error.cause ? certificateFault(error.cause, howToTrust) : null
}
