import type { FleetView } from '@/lib/analysis'
import { escapeRegExp, listOf } from '@/lib/common/text'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { type Attribute, attributeOf, blocksOf, type Body, literalText } from '@/lib/hcl/ast'
import { referencesIn, walkAttributes } from '@/lib/hcl/walk'
import type { Action, Step } from '@/lib/planner'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { parseFile } from '@/lib/terraform/module/files'
import { parseTagName } from '@/lib/terraform/tags'
import { TERRAGRUNT_JSON } from '@/lib/terragrunt/context'
import { type Change, NO_CHANGE, type StackToPatch } from './change'
import { ownUnitFile } from './settings'
import type { SourceFile, Splice } from './source-file'
import { refuse } from './unsafe-edit'

type ModuleAction = Extract<Action, { kind: 'module' }>

/** A tag comes from someone else's repo, and must not be able to leave the string or the URL that it is put in. */
const PLAIN_REF = /^[\w./@+-]+$/

export function moduleChange(view: FleetView, subject: StackToPatch, step: Step, action: ModuleAction): Change {
  const { facts, code, to, checkout } = subject
  const use = facts.codeFor(to.tool)?.uses.find(({ address }) => address === action.address)
  if (!use || use.link.repo !== action.repo) return refuse('The stack no longer uses that module.')
  const present = use.link.tag ?? use.link.ref
  if (present === action.to) return NO_CHANGE
  if (present !== action.from) refuse(`The module is at \`${present ?? 'HEAD'}\`, not where the plan expects it.`)
  refuseRiskyJump(subject, action)
  if (!PLAIN_REF.test(action.to)) refuse('The tag’s name has characters that a source cannot hold as they are.')
  if (use.kind === 'terragrunt-source' && code.declaredAt)
    refuse('A stack file generates the unit, so its source lies in a template.')

  const { file, line } = use.evidence
  const claim = `source ${checkout.keyOf(use.evidence)} ${use.link.repo} ${action.to}`
  const explain = (names: string): string =>
    `Line ${line} of \`${file}\` is also the source for ${names}, which this patch does not move to that tag.`
  const isReleased = !action.awaitsRelease || view.modules.tagOf(action.repo, action.to) !== undefined
  return {
    splices: refSplices(view, subject, use, action.to),
    claims: [claim],
    needs: [{ stacks: checkout.stacksUsing(use.evidence), claim, explain }],
    warnings: [
      ...(isReleased ? [] : ['The tag that it needs is a backport that does not exist yet. Release that first.']),
      ...(action.timing === 'before'
        ? [`Apply the new tag with ${step.from} first, and merge the pin after that.`]
        : []),
      ...action.warnings,
    ],
  }
}

function refuseRiskyJump({ to }: StackToPatch, { destroys, via, timing }: ModuleAction): void {
  if (destroys) refuse('It would destroy objects, or put them at risk.')
  if (via.length > 0) refuse(`${listOf(via.map((tag) => `\`${tag}\``))} must be applied on the way, each on its own.`)
  if (timing === 'before' && holds('misordersMoves', to))
    refuse(`It must be applied before the pin changes, as ${to.version} can run moved blocks in the wrong order.`)
}

/** A source that names a commit is given the tag's commit, and the version in a comment on its line follows. */
function refSplices({ modules }: FleetView, subject: StackToPatch, use: ModuleUse, tag: string): Splice[] {
  const { repo, refKind, tag: present } = use.link
  const commit = refKind === 'commit' && modules.tagOf(repo, tag)?.commit
  const splice = refSplice(subject, use, commit || tag)
  if (!commit) return [splice]
  const { file, end } = splice
  const [before, after] = [present ?? '', tag].map((name) => parseTagName(name).version)
  const lineEnd = `${file.text}\n`.indexOf('\n', end)
  const inComment = new RegExp(`"\\s*(?:#|//).*?(?<![\\d.])(${escapeRegExp(before ?? '')})(?![\\d.])`)
  const comment = before && after ? file.replaceMatch(inComment, end, lineEnd, () => after) : null
  return comment ? [splice, comment] : [splice]
}

function refSplice(subject: StackToPatch, { kind, path, link, evidence }: ModuleUse, tag: string): Splice {
  const file = subject.checkout.open(evidence.file)
  const { body } = parseFile(file.path, { text: file.text }, kind === 'terragrunt-source' ? TERRAGRUNT_JSON : undefined)
  const block =
    kind === 'terragrunt-source'
      ? blocksOf(body, 'terraform')[0]
      : blocksOf(body, 'module').find(({ labels }) => labels[0] === path.at(-1))
  const [source, version] = [attributeOf(block?.body, 'source'), attributeOf(block?.body, 'version')]
  const inUrl = new RegExp(`(?:[?&]|\\\\u0026)(?:ref|version)=(${escapeRegExp(link.ref ?? '')})(?=["&\\\\]|//)`)
  // A query reads a plus sign as a space.
  const inQuery = (): string => tag.replaceAll('+', '%2B')
  const splice =
    (source && file.replaceMatch(inUrl, source.start, source.end, inQuery)) ??
    (link.kind === 'registry' ? replaceLiteral(file, version, link.ref, tag) : null) ??
    (source && file === ownUnitFile(subject)
      ? replaceLiteral(file, soleLocal(body, source, link.ref), link.ref, inQuery())
      : null)
  return (
    splice ?? refuse(`The ref is not written as plain text in the source at \`${evidence.file}:${evidence.line}\`.`)
  )
}

function replaceLiteral(
  file: SourceFile,
  attribute: Attribute | undefined,
  old: string | null,
  text: string,
): Splice | null {
  if (!attribute || old === null || literalText(attribute.value) !== old) return null
  return file.replaceMatch(/^"([^"]*)"/, attribute.start, attribute.end, () => text)
}

/** The local that gives the source its ref, as in `?ref=${local.tag}`, unless something else reads it too. */
function soleLocal(body: Body, source: Attribute, ref: string | null): Attribute | undefined {
  const reads = (attribute: Attribute, name: string): number =>
    referencesIn(attribute.value).filter(([root, member = name]) => root === 'local' && member === name).length
  const candidates = blocksOf(body, 'locals')
    .flatMap((block) => block.body.attributes)
    .filter(({ name, value }) => literalText(value) === ref && reads(source, name) > 0)
  const [local] = candidates
  if (!local || candidates.length > 1) return undefined
  let readings = 0
  walkAttributes(body, (attribute) => (readings += reads(attribute, local.name)))
  return readings === 1 ? local : undefined
}
