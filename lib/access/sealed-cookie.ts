import { hash } from 'node:crypto'
import { EncryptJWT, errors, jwtDecrypt, type JWTPayload } from 'jose'

export interface CookieSettings {
  name: string
  /** A cookie that was sealed under another secret does not open. */
  secret: string
  lifeSeconds: number
  isSecure: boolean
}

/** Encrypted content that the browser keeps, so that any server of a deployment can read it. */
export class SealedCookie<Content extends JWTPayload> {
  private readonly name: string
  private readonly key: Uint8Array

  constructor(private readonly settings: CookieSettings) {
    // Browsers let no other host, and no page without TLS, set a cookie with this prefix.
    this.name = settings.isSecure ? `__Host-${settings.name}` : settings.name
    this.key = hash('sha256', `${settings.name}\n${settings.secret}`, 'buffer')
  }

  /** The value of a Set-Cookie header. */
  async write(content: Content): Promise<string> {
    const { lifeSeconds } = this.settings
    const sealed = await new EncryptJWT(content)
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setExpirationTime(`${lifeSeconds}s`)
      .encrypt(this.key)
    return this.header(sealed, lifeSeconds)
  }

  clear(): string {
    return this.header('', 0)
  }

  /** Null if it is absent, altered or expired. */
  async read(cookieHeader = ''): Promise<Content | null> {
    const pair = cookieHeader.split(/;\s*/).find((candidate) => candidate.startsWith(`${this.name}=`))
    if (!pair) return null
    try {
      return (await jwtDecrypt<Content>(pair.slice(this.name.length + 1), this.key)).payload
    } catch (error) {
      if (error instanceof errors.JOSEError) return null
      throw error
    }
  }

  private header(value: string, maxAge: number): string {
    return `${this.name}=${value}; Path=/; Max-Age=${maxAge}; HttpOnly; SameSite=Lax${this.settings.isSecure ? '; Secure' : ''}`
  }
}
