export const PAGES = [
  { href: '/', label: 'Overview' },
  { href: '/graph', label: 'Graph' },
  { href: '/stacks', label: 'Stacks' },
  { href: '/plan', label: 'Plan' },
  { href: '/modules', label: 'Modules' },
  { href: '/providers', label: 'Providers' },
  { href: '/sources', label: 'Sources' },
]
