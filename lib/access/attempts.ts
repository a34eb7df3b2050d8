import type { Checks } from './identity-provider'
import { type CookieSettings, SealedCookie } from './sealed-cookie'

export type Attempt = Checks & { returnTo: string }

const PREFIX = 'tfleet-sign-in-'
const LIFE_SECONDS = 1800
/** Of the sign-ins that were begun earlier. Servers and proxies refuse a request whose headers pass 8 KiB or so. */
const MAX_EARLIER_BYTES = 3000

/** The sign-ins that a browser has begun. Each has a cookie of its own, so that one tab does not undo another's. */
export class Attempts {
  constructor(private readonly common: Pick<CookieSettings, 'secret' | 'isSecure'>) {}

  /** Set-Cookie values, which also drop the oldest attempts if there are too many. */
  async begin(attempt: Attempt, cookieHeader: string | undefined): Promise<string[]> {
    let bytes = 0
    // Browsers send the oldest cookie first.
    const dropped = this.heldIn(cookieHeader)
      .reverse()
      .filter(({ size }) => (bytes += size) > MAX_EARLIER_BYTES)
    return [...dropped.map(({ cookie }) => cookie.clear()), await this.cookieFor(attempt.state).write(attempt)]
  }

  async find(state: string, cookieHeader: string | undefined): Promise<Attempt | null> {
    const attempt = await this.cookieFor(state).read(cookieHeader)
    return attempt?.state === state ? attempt : null
  }

  end({ state }: Attempt): string {
    return this.cookieFor(state).clear()
  }

  endAll(cookieHeader: string | undefined): string[] {
    return this.heldIn(cookieHeader).map(({ cookie }) => cookie.clear())
  }

  private heldIn(cookieHeader = ''): { cookie: SealedCookie<Attempt>; size: number }[] {
    const pairs = cookieHeader.matchAll(new RegExp(`(?:^|;\\s*)(?:__Host-)?${PREFIX}([\\w-]+)=[^;]*`, 'g'))
    return [...pairs].map(([pair, id = '']) => ({ cookie: this.cookieFor(id), size: pair.length }))
  }

  private cookieFor(state: string): SealedCookie<Attempt> {
    return new SealedCookie({ name: PREFIX + state.slice(0, 8), lifeSeconds: LIFE_SECONDS, ...this.common })
  }
}
