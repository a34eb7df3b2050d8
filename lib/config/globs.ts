import picomatch from 'picomatch'
import { cached } from '@/lib/common/collections'

const matchers = new Map<string, (text: string) => boolean>()

/** A glob matches what it names and everything below it. Text equal to the glob always matches. */
export function matchesAny(globs: readonly string[], text: string): boolean {
  return globs.some((glob) => {
    const matches = cached(matchers, glob, () => {
      // To picomatch, brackets as in `live (old)` would be a regular expression's group.
      const trimmed = glob.replace(/^\.?\/|\/$/g, '').replace(/(?<!\\)[()|]/g, '\\$&') || '**'
      return picomatch([trimmed, `${trimmed}/**`], { dot: true, noextglob: true, nonegate: true })
    })
    return glob === text || glob === '**' || matches(text)
  })
}
