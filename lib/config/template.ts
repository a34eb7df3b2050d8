/** Stands for the name of one of a folder's `variants`. It is filled in before the other placeholders. */
export const VARIANT = '{variant}'

const PLACEHOLDER = /\{([^{},]*)\}/g
const KNOWN = /^(path|path:[1-9]\d*|name|repo|variant|-?[1-9]\d*)$/

export function templateFault(template: string): string | null {
  if (template.includes('${')) return 'write a placeholder without a dollar sign, as in {path}'
  const unknown = [...template.matchAll(PLACEHOLDER)].find(([, name = '']) => !KNOWN.test(name))
  return unknown
    ? `${unknown[0]} is not a placeholder; use {path}, {path:2}, {name}, {repo}, {variant}, {1} or {-1}`
    : null
}

/** `{1}` is the path's first folder, `{-1}` its last, and `{path:2}` the path from the second on. */
export function fillTemplate(template: string, repo: string, path: string): string {
  const folders = path.split('/')
  // At the top of a repo the folder placeholders are empty, so the leading separator is dropped.
  const applicable = path === '.' ? template.replace(/\{path(:\d+)?\}\//g, '') : template
  return applicable.replace(PLACEHOLDER, (_, name: string) => {
    if (name === 'repo') return repo
    if (name.startsWith('path')) return folders.slice(Number(name.split(':')[1] ?? 1) - 1).join('/')
    const position = name === 'name' ? -1 : Number(name)
    return folders.at(position > 0 ? position - 1 : position) ?? ''
  })
}
