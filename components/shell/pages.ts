export const PAGES = [
  { href: '/', label: 'Overview' },
  { href: '/upgrades', label: 'Upgrades' },
  { href: '/graph', label: 'Graph' },
  { href: '/stacks', label: 'Stacks' },
  { href: '/plan', label: 'Plan' },
  { href: '/modules', label: 'Modules' },
  { href: '/providers', label: 'Providers' },
  { href: '/sources', label: 'Sources' },
]
