const utf8 = new TextDecoder()

/** Decodes UTF-8 and drops a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  return utf8.decode(bytes)
}

export function formatNumber(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',')
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatNumber(count)} ${count === 1 ? one : many}`
}

/** "a, b and c", or "a, b and 12 more" past the limit. */
export function listOf(items: readonly string[], limit = 5): string {
  if (items.length > limit) return `${items.slice(0, limit).join(', ')} and ${formatNumber(items.length - limit)} more`
  if (items.length <= 1) return items.join('')
  return `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`
}

/** Hides the user and password of every URL in the text. The SSH user `git` names no one and stays. */
export function redactUrls(text: string): string {
  // A password pasted in unescaped may hold a slash; a port is digits alone.
  return text.replace(/(?<=:\/\/)(?!git@)([^\s/]*@|[^\s/:[]+:(?!\d*\/)[^\s@]*@)/g, '')
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
}

export const NOT_UTF8 = 'the file is not UTF-8 text; if it is UTF-16, save it as UTF-8'

/** Why text cannot be read line by line at all, or null. A parser may not notice: one comment would swallow it all. */
export function savingFault(text: string): string | null {
  if (text.includes('\0')) return NOT_UTF8
  const endsLinesWithReturn = !text.includes('\n') && text.trim().includes('\r')
  return endsLinesWithReturn ? 'its lines end in a carriage return alone; save it with LF or CRLF' : null
}

/** For a file that does not parse: leftovers of copying from a web page, as a clause to add to the message. */
export function pastingHint(text: string): string {
  if (/^```/m.test(text)) return '; remove the ``` lines around it'
  return text.includes('\u00a0') ? '; it has no-break spaces, which do not count as spaces' : ''
}
