import { type SampleRelease, versionsFile } from './files'
import { resourceBlocks } from './resources'

// A tag jump that destroys objects: tag 2 moves two resources into a module, and tag 3 gives that module `count`.

const ROUTING = ['aws_lb_listener_rule.app', 'aws_lb_target_group.app']
const BALANCER = resourceBlocks(['aws_lb.main'])

function moved(from: string, to: string): string {
  return `moved {\n  from = ${from}\n  to   = ${to}\n}\n`
}

const EXTRACTIONS = ROUTING.map((address) => moved(address, `module.routing.${address}`))

export const LOAD_BALANCER_RELEASES: SampleRelease[] = [
  {
    tag: 'v1.0.0',
    files: {
      'versions.tf': versionsFile('>= 1.1.0', '{ source = "hashicorp/aws", version = "~> 4.0" }'),
      'main.tf': `${BALANCER}\n${resourceBlocks(ROUTING)}`,
    },
  },
  {
    tag: 'v2.0.0',
    files: {
      'main.tf': `${BALANCER}\nmodule "routing" {\n  source = "./routing"\n}\n`,
      'routing/main.tf': resourceBlocks(ROUTING),
      'moved.tf': EXTRACTIONS.join('\n'),
    },
  },
  {
    tag: 'v3.0.0',
    files: {
      'main.tf': `variable "routed" {\n  default = true\n}\n\n${BALANCER}\nmodule "routing" {\n  source = "./routing"\n  count  = var.routed ? 1 : 0\n}\n`,
      'moved.tf': [...EXTRACTIONS, moved('module.routing', 'module.routing[0]')].join('\n'),
    },
  },
]

/** What a stack's state holds once it has applied the tag. */
export function loadBalancerResources(applied: string): string[] {
  const routing = { 'v2.0.0': 'module.routing.', 'v3.0.0': 'module.routing[0].' }[applied] ?? ''
  return ['aws_lb.main', ...ROUTING.map((address) => routing + address)].map((address) => `module.balancer.${address}`)
}
