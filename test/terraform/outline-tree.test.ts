import { describe, expect, it } from 'vitest'
import { OutlineBuilder } from '@/lib/terraform/module/build-outline'
import { outlineTree } from '@/lib/terraform/module/outline-tree'
import { loadModule } from '../support/modules'

const FILES = {
  'main.tf': 'module "child" {\n  source = "./child"\n}\n',
  'child/main.tf': 'resource "terraform_data" "plain" {}\n',
}

describe.each([
  ['terraform', 'opentofu'],
  ['opentofu', 'terraform'],
] as const)('the trees of %s and then %s', (first, second) => {
  function treesOf(files: Record<string, string>) {
    const builder = new OutlineBuilder()
    const id = builder.idOf(loadModule(files))
    return { [first]: outlineTree(first, builder.outlines, id), [second]: outlineTree(second, builder.outlines, id) }
  }

  it('are one object when no file is for OpenTofu alone', () => {
    const { terraform, opentofu } = treesOf(FILES)
    expect(terraform?.children.size).toBe(1)
    expect(opentofu).toBe(terraform)
  })

  it('differ when only a called module has a .tofu file', () => {
    const trees = treesOf({ ...FILES, 'child/main.tofu': 'resource "terraform_data" "tofu" {}\n' })
    const resourcesFor = (tool: string) => trees[tool]?.children.get('child')?.outline.resources.map(({ name }) => name)
    expect(resourcesFor('terraform')).toEqual(['terraform_data.plain'])
    expect(resourcesFor('opentofu')).toEqual(['terraform_data.tofu'])
  })
})
