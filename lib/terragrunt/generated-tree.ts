import { childPath, type FileContent, type FileTree } from '@/lib/terraform/file-tree'

/** A tree as it would be after Terragrunt copied a template folder into it. */
export class GeneratedTree implements FileTree {
  constructor(
    private readonly base: FileTree,
    private readonly directory: string,
    private readonly template: { tree: FileTree; directory: string },
  ) {}

  /** The tree that really holds a path, and the path there. */
  origin(path: string): [FileTree, string] {
    if (path === this.directory) return [this.template.tree, this.template.directory]
    if (!path.startsWith(`${this.directory}/`)) return [this.base, path]
    return [this.template.tree, childPath(this.template.directory, path.slice(this.directory.length + 1))]
  }

  files(directory: string): readonly string[] {
    const [tree, path] = this.origin(directory)
    return tree.files(path)
  }

  directories(directory: string): readonly string[] {
    const [tree, path] = this.origin(directory)
    return tree.directories(path)
  }

  kind(wanted: string): ReturnType<FileTree['kind']> {
    const [tree, path] = this.origin(wanted)
    return tree.kind(path)
  }

  read(wanted: string): FileContent {
    const [tree, path] = this.origin(wanted)
    return tree.read(path)
  }

  fingerprint(directory: string): string {
    const [tree, path] = this.origin(directory)
    return tree.fingerprint(path)
  }
}

/** Follows generated folders back to the file that people edit. */
export function originOf(tree: FileTree, path: string): [FileTree, string] {
  return tree instanceof GeneratedTree ? originOf(...tree.origin(path)) : [tree, path]
}
