import { quote } from 'shlex'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { UserError } from '@/lib/common/errors'
import { formatAddress, parseAddress } from '@/lib/terraform/address'

interface Entry {
  text: string
  stack: string
  address: string
}

/** The values of `--accept`. As with `-target`, an address covers its instances, and all that lies in a module. */
export class Acceptances {
  private readonly entries: Entry[]
  private readonly used = new Set<Entry>()

  constructor(values: readonly string[] = []) {
    this.entries = values.map(entryOf)
  }

  covers({ id, name }: StackFacts, address: string): boolean {
    const matching = this.entries.filter(
      (entry) =>
        (entry.stack === name || entry.stack === id) &&
        address.startsWith(entry.address) &&
        /^($|[.[])/.test(address.slice(entry.address.length)),
    )
    for (const entry of matching) this.used.add(entry)
    return matching.length > 0
  }

  /** Those that have covered nothing so far. */
  unused(): string[] {
    return this.entries.filter((entry) => !this.used.has(entry)).map(({ text }) => text)
  }
}

/** For a POSIX shell. */
export function acceptFlag({ name }: StackFacts, address: string): string {
  return `--accept ${quote(`${name}:${address}`)}`
}

/** Both the stack's name and an instance key may hold a colon. */
function entryOf(written: string): Entry {
  const text = written.trim()
  for (const { index } of text.matchAll(/:/g)) {
    const address = index > 0 && parseAddress(text.slice(index + 1))
    if (address && address.length > 0) return { text, stack: text.slice(0, index), address: formatAddress(address) }
  }
  throw new UserError(
    `--accept "${written}" is not STACK:ADDRESS, as in prod/app:aws_instance.old. Quote an address that has a key, as in 'prod/app:aws_eip.nat["a"]'.`,
  )
}
