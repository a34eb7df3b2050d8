import { Command } from 'cmdk'
import { Search } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react'
import { required } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import type { VersionScale } from '@/lib/graph/colours'
import type { Graph } from '@/lib/graph/types'
import { findNodes } from '@/lib/graph/view'
import { NodeLine } from './node-line'

const MOST_MATCHES = 8

interface FindStackProps {
  graph: Graph
  scale: VersionScale
  search: string
  onSearch(text: string): void
  onChoose(id: string): void
}

export function FindStack({ graph, scale, search, onSearch, onChoose }: FindStackProps): ReactNode {
  const matches = useMemo(() => findNodes(graph, search), [graph, search])
  const [hasFocus, setFocus] = useState(false)
  const isOpen = hasFocus && search.trim() !== ''

  function choose(id: string): void {
    onSearch('')
    onChoose(id)
  }

  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === 'Escape') onSearch('')
  }

  return (
    <Command label="Find in the graph" shouldFilter={false} vimBindings={false} className="relative w-56 shrink">
      <Search size={14} aria-hidden className="absolute top-2.25 left-2.5 text-muted" />
      <Command.Input
        asChild
        value={search}
        onValueChange={onSearch}
        onKeyDown={onKeyDown}
        onFocus={() => setFocus(true)}
        onBlur={() => setFocus(false)}
      >
        {/* eslint-disable-next-line jsx-a11y/role-supports-aria-props -- cmdk makes it a combobox, which it would call expanded at all times */}
        <input
          placeholder="Find in the graph"
          aria-expanded={isOpen && matches.length > 0}
          className="field w-full pl-8"
        />
      </Command.Input>
      {/* A press on a match must not take the focus from the field, which would close the list before the click. */}
      <div
        hidden={!isOpen}
        className="floating absolute top-9 z-20 w-112 p-1"
        onMouseDown={(event) => event.preventDefault()}
      >
        <Command.List label="Matches" hidden={matches.length === 0}>
          {matches.slice(0, MOST_MATCHES).map((index) => {
            const node = required(graph.nodes[index])
            return (
              <Command.Item key={node.id} value={node.id} className="option" onSelect={() => choose(node.id)}>
                <NodeLine node={node} scale={scale} />
              </Command.Item>
            )
          })}
        </Command.List>
        <p role="status" className="px-2 py-1.5 text-xs text-muted empty:hidden">
          {matches.length === 0 && 'No stack matches.'}
          {matches.length > MOST_MATCHES &&
            `${formatNumber(matches.length - MOST_MATCHES)} more are highlighted in the graph.`}
        </p>
      </div>
    </Command>
  )
}
