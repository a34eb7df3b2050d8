import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

/** The folder of tfleet's own package.json, from the source and from a bundle alike. */
export function packageRoot(): string {
  return dirname(createRequire(import.meta.url).resolve('tfleet/package.json'))
}

/** The manual, which ships in the package. */
export function docsDirectory(): string {
  return join(packageRoot(), 'docs')
}
