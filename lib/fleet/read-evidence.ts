import type { Outline, OutlineLink, Outlines } from '@/lib/terraform/module/outline'
import { inBucket } from './evidence'
import type { Evidence, FileEvidence, Stack } from './model'
import { evidenceIn, folderOf } from './packages'

type Site = Pick<FileEvidence, 'repo' | 'module'> & { directory: string; outline: Outline | undefined }

/** The module that declares a `terraform_remote_state` block, and the block's place in it. */
export function declarationOfRead(
  { code }: Stack,
  block: string,
  outlines: Outlines,
): { outline: Outline; evidence: FileEvidence } | null {
  if (!code) return null
  const steps = block.split('.')
  const resource = steps.splice(-3).join('.')
  const calls = steps.filter((_, index) => index % 2 === 1)
  const follow = (site: Site, link: OutlineLink | undefined): Site => {
    const outline = outlines.get(link?.outline ?? '')
    if (!link?.repo) return { ...site, directory: link ? folderOf(site.directory, link) : site.directory, outline }
    return { repo: link.repo, module: { ref: link.tag ?? link.ref }, directory: link.subdir ?? '.', outline }
  }

  const own: Site = { repo: code.repo, module: null, directory: code.path, outline: outlines.get(code.outline) }
  for (const root of code.source ? [own, follow(own, code.source.link)] : [own]) {
    const site = calls.reduce(
      (caller, name) => follow(caller, caller.outline?.calls.find((call) => call.name === name)?.link),
      root,
    )
    const declared = site.outline?.resources.find(({ name }) => name === resource)
    if (site.outline && declared) return { outline: site.outline, evidence: evidenceIn(site, declared) }
  }
  return null
}

/** Where a read is declared or, failing that, the state that records it. */
export function evidenceOfRead(stack: Stack, block: string, outlines: Outlines): Evidence | null {
  return declarationOfRead(stack, block, outlines)?.evidence ?? (stack.location && inBucket(stack.location))
}
