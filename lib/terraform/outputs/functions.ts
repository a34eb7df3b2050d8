import type { Expression, ExpressionOf } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import { Unknown } from '@/lib/hcl/values'
import { type Carrier, collectionOf, limitedTo } from './carriers'
import { type Following, keyOf, type Site, within } from './site'

type Call = ExpressionOf<'call'>

/** The functions that tolerate a missing output, or hand an object of outputs on. Any other may use them all. */
export function followCall(follower: Following, call: Call, site: Site): Carrier[] {
  const { name, args, expandLast } = call
  const [first, second, third] = args
  const all = (): Carrier[] => args.flatMap((argument) => follower.follow(argument, site))
  switch (expandLast ? null : name) {
    case 'try':
      return follower.reaches(call, site) ? followTry(follower, args, site) : []
    case 'can':
      follower.follow(first, within(site, 'optional'))
      return []
    case 'lookup':
    case 'element': {
      const target = follower.follow(first, site)
      follower.follow(second, site)
      const key = second && target.length > 0 ? keyOf(second, site) : null
      return [
        ...follower.member(target, key, third ? within(site, 'optional') : site),
        ...limitedTo('conditional', follower.follow(third, site)),
      ]
    }
    case 'read_terragrunt_config':
      return [...all(), ...(site.loadedConfig?.(evaluate(call, site.scope)) ?? [])]
    case 'one':
      return follower.member(all(), '0', site)
    case 'merge':
      return args.flatMap((argument) =>
        follower.follow(argument, site).map((carrier) => {
          if (carrier.kind !== 'outputs') return carrier
          const others = args.filter((other) => other !== argument).map((other) => evaluate(other, site.scope))
          return { ...carrier, fallbacks: [...carrier.fallbacks, ...others] }
        }),
      )
    case 'tomap':
    case 'tolist':
    case 'sensitive':
    case 'nonsensitive':
      return all()
    case 'coalesce':
      return limitedTo('conditional', all())
    case 'values':
    case 'concat':
    case 'flatten':
      return collectionOf([[null, follower.member(all(), null, site)]])
    case 'length':
    case 'keys':
      follower.passOn(
        all().filter(({ kind }) => kind !== 'collection'),
        site,
      )
      return []
    default:
      follower.passOn(all(), site)
      return []
  }
}

/** Only the failure of the last argument is an error, and it is evaluated only if all the others have failed. */
function followTry(follower: Following, args: Expression[], site: Site): Carrier[] {
  const earlier = args.slice(0, -1)
  const results: Carrier[] = []
  let last = site
  for (const argument of earlier) {
    const tried = follower.takenBy(() => results.push(...follower.follow(argument, within(site, 'optional'))))
    if (tried.length > 0) last = { ...last, tried: [...(last.tried ?? []), ...tried] }
    else {
      const value = evaluate(argument, site.scope)
      last = within(last, value instanceof Unknown ? (value.isError ? 'needed' : 'conditional') : 'optional')
    }
  }
  return [...results, ...limitedTo(earlier.length > 0 ? 'conditional' : 'needed', follower.follow(args.at(-1), last))]
}
