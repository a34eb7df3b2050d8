import { existsSync } from 'node:fs'
import { join } from 'node:path'

/** A real program, as in `toolPath('terraform-1.9.8', 'terraform')`. A missing one fails the test. */
export function toolPath(folder: string, program: string): string {
  const tools = process.env.TFLEET_TOOLS
  if (!tools) throw new Error(`This test needs ${folder}. Set TFLEET_TOOLS to the folder that holds the real programs.`)
  const path = join(tools, folder, 'bin', program)
  if (!existsSync(path)) throw new Error(`This test needs ${folder}, but ${path} does not exist.`)
  return path
}
