import { posix } from 'node:path'
import { cached, compareText, required, unique } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { formatNumber } from '@/lib/common/text'
import type { RootModule } from '@/lib/fleet/code/root-module'
import { assembleUnit } from '@/lib/fleet/code/unit-module'
import type { StackCode } from '@/lib/fleet/model'
import { attributeOf, type Block, blocksOf, type Body, literalText } from '@/lib/hcl/ast'
import { walkAttributes } from '@/lib/hcl/walk'
import { childPath, type FileContent, resolvePath } from '@/lib/terraform/file-tree'
import { LOCK_FILE } from '@/lib/terraform/lock-file'
import { buildModuleConfig } from '@/lib/terraform/module/config'
import { fileArgumentsIn, stringsIn, testFilesOf } from '@/lib/terraform/module/data-files'
import { filesLoadedBy, isModuleFile, parseFile } from '@/lib/terraform/module/files'
import { nodeFor } from '@/lib/terraform/module/instance'
import type { ModulePackage } from '@/lib/terraform/module/library'
import { isPending, isRemote, type ModuleLink, type ModuleLoader, type ModuleNode } from '@/lib/terraform/module/tree'
import { parseModuleSource } from '@/lib/terraform/module-source'
import { formatRelease, type Release } from '@/lib/terraform/version'
import { hidesDeclarations, UNKNOWN_PIECE } from '@/lib/terragrunt/generate'
import type { Verification } from '@/lib/upgrades'
import { evaluatesVariablesEarly, INPUTS_FILE, inputsFile, versionFiles } from './added-files'
import { dataFilesOf } from './data-files'
import {
  applyEdits,
  blankBackend,
  constrainProvider,
  type Edit,
  removeAttribute,
  setText,
  unlockProvider,
} from './edits'
import type { CopiedFile, WorkingCopy } from './working-copy'

const MAX_FILES = 20_000

export interface CopyRequest {
  code: StackCode
  root: RootModule
  verification: Verification
  binary: Release
  loader: ModuleLoader
  offline: boolean
  /** Shared by all copies, so that a module's files are read, parsed and held once. */
  texts: Map<string, FileContent>
  bodies: Map<string, Body>
}

/** Its message says why a stack has no faithful copy. */
export class NoCopy extends Error {
  /** @param isPending a module must be fetched first */
  constructor(
    message: string,
    readonly isPending = false,
  ) {
    super(message)
  }
}

/** A folder of a repo, and where it lies in the copy. */
interface Folder {
  package: ModulePackage
  directory: string
  /** Null in the live repo. */
  module: NonNullable<CopiedFile['origin']>['module']
  target: string
}

type Source = Pick<CopiedFile, 'origin'> & FileContent

/**
 * Lays out a stack as Terraform or Terragrunt would run it. The modules that the scan read are part of the copy, and
 * their calls lead there. So the binary checks the very code that was judged, and needs no credentials for git.
 */
export function copyStack(request: CopyRequest): WorkingCopy {
  return new StackCopier(request).copy()
}

class StackCopier {
  private readonly files = new Map<string, CopiedFile>()
  private readonly keyParts: unknown[] = []
  private readonly folders: Folder[] = []
  private readonly visited = new Set<string>()
  private readonly changedTags = new Set<string>()
  private readonly home: Folder
  private root = ''

  constructor(private readonly request: CopyRequest) {
    this.home = folderOf(request.root.home, request.root.directory, null)
  }

  copy(): WorkingCopy {
    const { root, binary, verification } = this.request
    const link = root.source && this.followed(root.source, '', this.home)
    if (link && !link.node) throw new NoCopy(`Its Terragrunt source was not read: ${link.problem}.`)
    const source = link?.node ? this.folderBehind(link, this.home) : null
    const top = source ?? this.home
    this.root = top.target
    this.visited.add(top.target)
    const layers = [...(source ? [source] : []), { ...this.home, target: top.target }]
    this.folders.push(...layers)
    const node = this.rootNode(link?.node ?? null)

    const sources = this.rootFiles(layers)
    const loaded = filesLoadedBy(
      binary.tool,
      [...sources.keys()].filter((name) => !name.includes('/')),
    )
    for (const [name, file] of [...sources].sort(([a], [b]) => compareText(a, b))) {
      if (loaded.includes(name)) this.addCode(node, top, name, file, '')
      else if (name === LOCK_FILE) this.addLockFile(file)
      else if (!/\.tfvars(\.json)?$/.test(name)) this.add(posix.join(top.target, name), file)
    }
    this.addModulesOfTests(top, sources)
    const unchanged = verification.tags.find(({ address }) => !this.changedTags.has(address))
    if (unchanged)
      throw new NoCopy(`The source of ${unchanged.address} is not plain text, so its tag cannot be changed.`)
    this.addDataFiles()
    this.addOwnFiles(node)
    const key = digest(JSON.stringify([formatRelease(binary), verification.provider, this.keyParts]))
    return { key, root: this.root, files: [...this.files.values()] }
  }

  private rootNode(source: ModuleNode | null): ModuleNode {
    const { code, root, binary, loader } = this.request
    if (code.kind === 'terraform') return nodeFor(binary.tool, root.own)
    const unit = assembleUnit(loader, { ...root, tool: binary.tool, source })
    // Where the unit only adds settings, such as the sources of providers, its root is the source alone.
    return { ...unit.root, config: buildModuleConfig(unique([...unit.root.config.files, ...unit.own.config.files])) }
  }

  /** The source's files, under the unit's own, under the generated ones. */
  private rootFiles(layers: Folder[]): Map<string, Source> {
    const sources = new Map<string, Source>()
    for (const folder of layers) {
      const { tree } = folder.package
      const names = tree.files(folder.directory).filter((name) => isModuleFile(name) || name === LOCK_FILE)
      for (const name of [...names, ...testFilesOf(tree, folder.directory)])
        sources.set(name, this.read(folder, childPath(folder.directory, name)))
    }
    for (const generated of this.request.root.generated) {
      const { name, text, file, line, copyOf, keepsExisting, unknown } = generated
      if (keepsExisting && sources.has(name)) continue
      if (resolvePath(this.root, name) === null) throw new NoCopy(`${file}:${line} generates a file outside the repo.`)
      if (isModuleFile(name) && hidesDeclarations(generated))
        throw new NoCopy(`The generated ${name} is not fully known: ${unknown?.reason}.`)
      const origin = copyOf ? { module: null, file: copyOf } : { module: null, file, line }
      // To `validate`, a variable is just as unknown as that piece is to tfleet.
      sources.set(name, { origin, text: text.replaceAll(UNKNOWN_PIECE, `var.${UNKNOWN_PIECE}`) })
    }
    return sources
  }

  private addModule(link: ModuleLink, from: Folder, address: string): Folder {
    const folder = this.folderBehind(link, from)
    if (this.visited.has(folder.target)) return folder
    this.visited.add(folder.target)
    this.folders.push(folder)
    const node = nodeFor(this.request.binary.tool, required(link.node))
    for (const { name } of node.config.files)
      this.addCode(node, folder, name, this.read(folder, childPath(folder.directory, name)), address)
    return folder
  }

  private addCode(node: ModuleNode, folder: Folder, name: string, source: Source, address: string): void {
    const { verification, bodies } = this.request
    const { origin, problem } = source
    if (source.text === undefined) throw new NoCopy(`${origin?.file} was not read: ${problem}.`)
    // Decoding has replaced the bytes that the binary might refuse.
    if (source.text.includes('\uFFFD')) throw new NoCopy(`${origin?.file} is not UTF-8 text. Save it as UTF-8.`)
    const text = source.text.replaceAll('\r\n', '\n')
    const body = cached(bodies, name + digest(text), () => parseFile(name, { text }).body)
    const isLive = origin?.module === null
    const changes = [
      ...(isLive && verification.provider ? constrainProvider(text, body, node.config, verification.provider) : []),
      ...(isLive ? this.liftOwnPin(source, body) : []),
    ]
    const calls = blocksOf(body, 'module').flatMap((call) => this.addCall(node, folder, text, call, address))
    const edited = applyEdits(text, [...changes, ...calls])
    const copy = { origin, text: source.hasBom ? `\uFEFF${edited}` : edited, code: { body, module: address } }
    this.add(posix.join(folder.target, name), copy, applyEdits(text, [...changes, ...blankBackend(body)]))
  }

  private addCall(node: ModuleNode, from: Folder, text: string, call: Block, parent: string): Edit[] {
    const name = call.labels[0] ?? ''
    const [written, declared] = [node.calls.get(name), node.config.calls.get(name)?.body ?? call.body]
    if (!written) return []
    const address = [parent, `module.${name}`].filter(Boolean).join('.')
    const isPlain = ['source', 'version']
      .flatMap((setting) => attributeOf(declared, setting) ?? [])
      .every(({ value }) => literalText(value) !== null)
    // Only the binary can tell whether it accepts a computed source, or fetch one of another kind.
    if (!written.source || written.source.kind === 'other' || (!isPlain && isRemote(written.source))) {
      if (this.request.offline) throw new NoCopy(`Only the binary could fetch ${address}, and the run is offline.`)
      return []
    }
    const link = this.followed(written, address, from)
    if (!link.node) throw new NoCopy(`${address} was not read: ${link.problem}.`)
    const { target } = this.addModule(link, from, address)
    if (!isRemote(link.source)) return []
    this.keyParts.push([address, target])
    const [source, version] = [attributeOf(call.body, 'source'), attributeOf(call.body, 'version')]
    return [
      ...(source ? [setText(source, `./${posix.relative(from.target, target)}`)] : []),
      // Any other source refuses a version, and must go on doing so.
      ...(version && link.source.kind === 'registry' ? [removeAttribute(text, version)] : []),
    ]
  }

  /** The link, or the one that the upgrade puts in its place. */
  private followed(link: ModuleLink, address: string, from: Folder): ModuleLink {
    const { verification, loader, code } = this.request
    const change = from.module ? undefined : verification.tags.find((each) => each.address === address)
    let followed = link
    if (change && isRemote(link.source)) {
      followed = loader.follow({ ...link.source, ref: change.tag }, from.package, from.directory)
      // A local module that is called twice is copied once, so one edit serves all of its addresses.
      for (const other of verification.tags) if (other.line === change.line) this.changedTags.add(other.address)
    }
    if (isPending(followed)) throw new NoCopy(`${address || code.path} was not fetched.`, true)
    return followed
  }

  /** Where an exact constraint is what chooses the stack's version, changing it is the upgrade itself. */
  private liftOwnPin({ origin }: Source, body: Body): Edit[] {
    const { code, binary, verification } = this.request
    const { pin } = code
    const isUpgraded = verification.target === formatRelease(binary)
    if (!isUpgraded || pin?.kind !== 'constraint' || !pin.version || pin.isInModule) return []
    return blocksOf(body, 'terraform')
      .flatMap((settings) => attributeOf(settings.body, 'required_version') ?? [])
      .filter(({ line }) => origin?.file === pin.file && (origin.line ?? line) === pin.line)
      .map((attribute) => setText(attribute, binary.version))
  }

  private addLockFile(source: Source): void {
    const { provider } = this.request.verification
    const text = source.text?.replaceAll('\r\n', '\n') ?? ''
    const edits = provider ? unlockProvider(text, parseFile(LOCK_FILE, { text }).body, provider.source) : []
    this.add(posix.join(this.root, LOCK_FILE), { origin: source.origin, text: applyEdits(text, edits) })
  }

  private addModulesOfTests(top: Folder, sources: ReadonlyMap<string, Source>): void {
    const runs = [...sources]
      .filter(([name]) => /test\.hcl$/.test(name))
      .flatMap(([name, source]) => blocksOf(parseFile(name, source).body, 'run'))
    for (const { body } of runs.flatMap((run) => blocksOf(run.body, 'module'))) {
      const source = parseModuleSource(literalText(attributeOf(body, 'source')?.value) ?? '')
      const link = source.kind === 'local' ? this.request.loader.follow(source, top.package, top.directory) : null
      if (link && isPending(link)) throw new NoCopy('A module of its tests was not fetched.', true)
      if (link?.node) this.addModule(link, top, '')
    }
  }

  private addDataFiles(): void {
    const bodies = [...this.files.values()].flatMap(({ code }) => code?.body ?? [])
    if (bodies.every((body) => fileArgumentsIn(body).length === 0)) return
    const strings = new Set<string>()
    for (const body of bodies)
      walkAttributes(body, ({ value }) => stringsIn(value).forEach((text) => strings.add(text)))
    // The unit's files come first, since they lie over its source's.
    for (const folder of this.folders.toSorted((a, b) => Number(isHome(b, this.home)) - Number(isHome(a, this.home)))) {
      for (const path of dataFilesOf(folder.package.tree, folder.directory, strings)) {
        const target = resolvePath(folder.target, posix.relative(`/${folder.directory}`, `/${path}`))
        if (target !== null && !this.files.has(target)) this.add(target, this.read(folder, path))
      }
    }
  }

  private addOwnFiles(node: ModuleNode): void {
    const { root, binary, verification, code } = this.request
    const files = [...this.files.values()]
    const added = versionFiles(binary, verification, code.lockedProviders ?? {})
    if (files.some((file) => file.code && file.text.includes(UNKNOWN_PIECE)))
      added['tfleet_unknown.tf'] = `variable "${UNKNOWN_PIECE}" {}\n`
    for (const [name, text] of Object.entries(added)) this.add(posix.join(this.root, name), { origin: null, text })
    const inputs = inputsFile(root, node.config.variables.keys())
    const areUsed = files.some((file) => file.code && evaluatesVariablesEarly(file.code.body))
    this.add(posix.join(this.root, INPUTS_FILE), { origin: null, text: inputs }, areUsed ? inputs : '')
  }

  /** @param deciding what of the text can change the binary's answer */
  private add(path: string, file: Omit<CopiedFile, 'path' | 'text'> & { text?: string }, deciding = file.text): void {
    if (this.files.size >= MAX_FILES)
      throw new NoCopy(`It has more than the limit of ${formatNumber(MAX_FILES)} files.`)
    // Of a file that is too large to read, such as an archive, `validate` only needs that it exists.
    this.files.set(path, { path, origin: file.origin, code: file.code, text: file.text ?? '' })
    const isBesideRoot = path.split('/', 2)[0] === this.root.split('/', 2)[0]
    this.keyParts.push([isBesideRoot ? posix.relative(this.root, path) : path, digest(deciding ?? '')])
  }

  private read({ package: { key, tree }, module }: Folder, file: string): Source {
    return { ...cached(this.request.texts, `${key}\n${file}`, () => tree.read(file)), origin: { module, file } }
  }

  private folderBehind({ source, resolution, node }: ModuleLink, from: Folder): Folder {
    const { package: modulePackage, directory } = required(node)
    const found = resolution?.kind === 'found' ? resolution : null
    const module = isRemote(source) ? { repo: source.repo, ref: found?.tag ?? source.ref } : from.module
    return folderOf(modulePackage, directory, module)
  }
}

function folderOf(modulePackage: ModulePackage, directory: string, module: Folder['module']): Folder {
  const top = module ? `module-${digest(modulePackage.key)}` : 'repo'
  return { package: modulePackage, directory, module, target: posix.join(top, directory) }
}

function isHome(folder: Folder, home: Folder): boolean {
  return folder.package === home.package && folder.directory === home.directory
}
