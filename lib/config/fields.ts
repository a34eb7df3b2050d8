import ms, { type StringValue } from 'ms'
import * as z from 'zod'
import { messageOf } from '@/lib/common/errors'
import { parseRelease, parseTargetRelease } from '@/lib/terraform/compatibility/releases'
import { formatRelease } from '@/lib/terraform/version'

/** YAML reads `2024` and `true` as other things, where people mean text. */
export const text = z.union([z.string(), z.number(), z.boolean()], { error: 'expected text' }).transform(String)

export const filled = text.pipe(z.string().min(1, 'must not be empty'))

export const texts = z
  .union([filled, z.array(filled)], { error: 'expected text, or a list of text' })
  .transform((value) => [value].flat())

function releaseField(parse: (text: string) => string) {
  return text.transform((value, context) => {
    try {
      return parse(value)
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) })
      return z.NEVER
    }
  })
}

/** A provider or a module is checked against the fleet, once that has been scanned. */
export const target = releaseField((value) =>
  value.includes('@') ? value : value.split(',').map(parseTargetRelease).map(formatRelease).join(','),
)

/** A release that someone really runs. `1.5` is refused, because 1.5.6 and 1.5.7 read different states. */
export const exactRelease = releaseField((value) => {
  if (/^\D*\d+\.\d+$/.test(value)) throw new Error(`give the patch too, as in ${value}.0`)
  return formatRelease(parseRelease(value))
})

export const date = z.iso.date({ error: 'expected a date such as 2027-01-31' })

export const duration = text.transform((value, context) => {
  const milliseconds = /^\d+(\.\d+)?\s*[a-z]+$/i.test(value)
    ? (ms(value as StringValue) as number | undefined)
    : undefined
  if (milliseconds) return milliseconds
  context.addIssue({ code: 'custom', message: 'expected a duration such as 30m, 12h or 7d' })
  return z.NEVER
})

export const webUrl = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' })

/** A list item that may be written as its `source` alone. */
export function orSourceAlone<Shape extends z.ZodType>(full: Shape): z.ZodType<z.output<Shape>> {
  return z.preprocess(
    (value) => (typeof value === 'string' || typeof value === 'number' ? { source: value } : value),
    full,
  )
}
