import { setFlagsFromString } from 'node:v8'

/**
 * On a large machine V8 lets the heap grow to four times what is in use before it collects. A scan and a server hold
 * the whole fleet, so most of their peak memory would then be garbage.
 *
 * @param growth how many percent the heap may grow between collections
 */
export function collectGarbageSooner(growth = 50): void {
  setFlagsFromString(`--heap-growing-percent=${growth}`)
}
