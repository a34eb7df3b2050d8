import { dirname, isAbsolute, relative, resolve } from 'node:path'
import { Document, isMap, isScalar, isSeq, parseDocument, Scalar, visit, YAMLMap, YAMLSeq } from 'yaml'
import { required, unique } from '@/lib/common/collections'
import { redactUrls } from '@/lib/common/text'
import { isGitUrl, type SourceFlags } from '@/lib/config/config'
import { VARIANT } from '@/lib/config/template'
import { indented } from '@/lib/fleet/suggest/entries'
import { looksSecret } from '@/lib/fleet/suggest/names'
import { parseConfig } from '../inputs'

const SLOT = /^( *)- tfleet-draft-slot-(\d+)\n/gm
const WITHHELD = 'LEFT-OUT'
/** Short words, numbers and versions, such as `eu-west-1`, `true` or `v1.2.3`. */
const PLAIN_VALUE = /^([a-z]{0,16}\d{0,3}([-_. ](?=.)|$)){0,4}$/

/** A tfleet.yaml in the making. What the user wrote stays, comments included, with paths from the working folder. */
export class ConfigDraft {
  private readonly document: Document
  private readonly root: YAMLMap
  /** Text to put in place of marked items of lists. The YAML library cannot write a list that has only comments. */
  private readonly slots: string[] = []

  constructor(file: string | null, text: string, flags: SourceFlags) {
    this.document = parseDocument(text, { merge: true })
    if (!isMap(this.document.contents)) this.document.contents = new YAMLMap()
    this.root = this.document.contents as YAMLMap
    this.root.flow = false
    visit(this.document, {
      Scalar(_, scalar) {
        // As numbers, 1.10 would become 1.1, and an account id would lose its leading zero.
        if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source) scalar.value = scalar.source
      },
    })
    if (file) this.rebase(dirname(resolve(file)))
    for (const source of flags.repo ?? []) this.addSource('repos', fromWorkingFolder(source, '.'))
    for (const source of flags.state ?? []) this.addSource('states', stateFromWorkingFolder(source, '.'))
    for (const mirror of flags.mirror ?? []) {
      const [prefix, ...replacement] = mirror.split('=')
      this.mapAt(this.mapAt(this.root, 'modules'), 'mirrors').set(prefix, fromWorkingFolder(replacement.join('='), '.'))
    }
    if (flags.offline) this.mapAt(this.root, 'modules').set('offline', true)
  }

  text(): string {
    const text = this.document.toString({ singleQuote: true, flowCollectionPadding: false, lineWidth: 0 })
    return text.replace(SLOT, (_, indent: string, slot: string) =>
      indented(this.slots[Number(slot)] ?? '', indent.length),
    )
  }

  /** @param repo its position among the repos of the configuration */
  addToPaths(repo: number, lines: string): void {
    const repos = this.listAt(this.root, 'repos')
    const item: unknown = repos.items[repo]
    const entry = isMap(item) ? item : (this.document.createNode({ source: item }) as YAMLMap)
    repos.items[repo] = entry
    entry.flow = false
    this.addSlot(entry, 'paths', lines)
  }

  addToStates(lines: string): void {
    if (!lines) return
    const afterRepos = this.root.items.findIndex(({ key }) => String(key) === 'repos') + 1
    if (!this.root.has('states')) this.root.items.splice(afterRepos, 0, this.document.createPair('states', []))
    this.addSlot(this.root, 'states', lines)
  }

  addToAllowedHosts(lines: string): void {
    if (!lines) return
    const modules = this.mapAt(this.root, 'modules')
    modules.flow = false
    const given: unknown = modules.get('allowed_hosts')
    if (typeof given === 'string') modules.set('allowed_hosts', this.document.createNode([given]))
    this.addSlot(modules, 'allowed_hosts', lines)
  }

  /** Leaves out logins in URLs, and those values of `env` and `vars` that could be secrets. */
  print(identifiers: string): { printable: string; withheld: string[] } {
    const withheld: string[] = []
    visit(this.document, {
      Scalar(role, scalar, ancestors) {
        if (typeof scalar.value !== 'string' && typeof scalar.value !== 'number') return
        const text = String(scalar.value)
        const keys = ancestors.flatMap((node) => ('key' in node && isScalar(node.key) ? [String(node.key.value)] : []))
        const start = keys[0] === 'repos' ? keys.findIndex((key) => key === 'env' || key === 'vars') : -1
        const names = start < 0 || role === 'key' ? [] : keys.slice(start + 1)
        const isHarmless =
          text.includes(VARIANT) || (!names.some(looksSecret) && (PLAIN_VALUE.test(text) || identifiers.includes(text)))
        if (names.length > 0 && !isHarmless) {
          withheld.push(required(names[0]))
          scalar.value = WITHHELD
          scalar.comment = ' It could be a secret. Copy it from your configuration only if it is none.'
        } else if (redactUrls(text) !== text && !/^ssh:/.test(text)) {
          withheld.push(`the login of ${redactUrls(text)}`)
          scalar.value = redactUrls(text)
        }
      },
    })
    return { printable: this.text(), withheld: unique(withheld) }
  }

  private addSlot(parent: YAMLMap, key: string, lines: string): void {
    // A file that an earlier run drafted has its questions already.
    const comments = this.document.toString().replace(/^ +/gm, '')
    if (lines.startsWith('##') && comments.includes(lines.replace(/^ +/gm, ''))) return
    this.listAt(parent, key).add(new Scalar(`tfleet-draft-slot-${this.slots.push(lines) - 1}`))
  }

  private addSource(key: 'repos' | 'states', source: string): void {
    const count = (): number => parseConfig(null, this.text(), {})[key].length
    const before = count()
    const list = this.listAt(this.root, key)
    list.add(this.document.createNode({ source }))
    if (count() === before) list.items.pop()
  }

  /** The block list under a key. One that comes from an anchor is copied, so that only this place changes. */
  private listAt(parent: YAMLMap, key: string): YAMLSeq {
    const node: unknown = parent.get(key, true)
    const list = isSeq(node) ? node : (this.document.createNode(this.valueAt(parent, key) ?? []) as YAMLSeq)
    if (isScalar(node)) list.commentBefore = node.commentBefore ?? node.comment
    list.flow = false
    if (list !== node) parent.set(key, list)
    return list
  }

  private mapAt(parent: YAMLMap, key: string): YAMLMap {
    const node: unknown = parent.get(key, true)
    if (isMap(node)) return node
    const map = this.document.createNode(this.valueAt(parent, key) ?? {}) as YAMLMap
    parent.set(key, map)
    return map
  }

  private valueAt(parent: YAMLMap, key: string): unknown {
    return (parent.toJS(this.document) as Record<string, unknown>)[key]
  }

  private rebase(base: string): void {
    const rewrite = (nodes: unknown[], convert: (text: string, base: string) => string): void => {
      for (const node of nodes) {
        const scalar: unknown = isMap(node) ? node.get('source', true) : node
        if (isScalar(scalar) && !isAbsolute(String(scalar.value))) scalar.value = convert(String(scalar.value), base)
      }
    }
    const itemsAt = (...path: string[]): unknown[] => {
      const node: unknown = this.root.getIn(path, true)
      if (isMap(node)) return node.items.map(({ value }) => value)
      return isSeq(node) ? node.items : []
    }
    rewrite([...itemsAt('repos'), ...itemsAt('modules', 'mirrors')], fromWorkingFolder)
    rewrite(itemsAt('states'), stateFromWorkingFolder)
    const moduleRepos = [this.root.getIn(['modules', 'repos'], true), ...itemsAt('modules', 'repos')]
    rewrite(moduleRepos, (text) =>
      /^\.\.?\//.test(text) ? fromWorkingFolder(text, base).replace(/^(?!\.\.\/)/, './') : text,
    )
  }
}

function fromWorkingFolder(path: string, base: string): string {
  if (isGitUrl(path.replace(/^git::/, '')) || /^~(\/|$)/.test(path)) return path
  return (relative('.', resolve(base, path)) || '.') + (path.endsWith('/') && path.length > 1 ? '/' : '')
}

function stateFromWorkingFolder(source: string, base: string): string {
  const [, bucket, directory] = /^([\w.-]+)=(.+)$/s.exec(source) ?? []
  return bucket && directory ? `${bucket}=${fromWorkingFolder(directory, base)}` : source
}
