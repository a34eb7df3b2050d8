export interface Paged<Item> {
  items: Item[]
  /** From 1. */
  page: number
  pages: number
  /** The position of the first item, from 0. */
  offset: number
  total: number
}

export const PAGE_SIZE = 50

/** A link may outlive the list that it pointed into, so a page past either end gives the nearest one. */
export function paginate<Item>(all: readonly Item[], asked: string | null, size = PAGE_SIZE): Paged<Item> {
  const pages = Math.max(1, Math.ceil(all.length / size))
  const page = Math.min(pages, Math.max(1, Math.trunc(Number(asked)) || 1))
  const offset = (page - 1) * size
  return { items: all.slice(offset, offset + size), page, pages, offset, total: all.length }
}

/** The page on which the item at this index lies, as `paginate` takes it. The first for an index of -1. */
export function pageHolding(index: number, size: number): string {
  return String(Math.floor(Math.max(0, index) / size) + 1)
}
