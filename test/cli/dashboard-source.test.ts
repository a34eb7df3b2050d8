import { expect, it } from 'vitest'
import { splitStateSources } from '@/lib/cli/dashboard-source'

// Nothing here makes a request.
it.each(['https://tfleet.example.com', 'https://tfleet.example.com/', 'http://localhost:3000', 'http://[::1]:3000'])(
  'takes %s',
  (url) => {
    expect(splitStateSources([url]).dashboard?.url.origin).toBe(url.replace(/\/$/, ''))
  },
)

it.each([
  [['http://tfleet.example.com'], 'needs https'],
  [['http://localhost.example.com'], 'needs https'],
  [['https://me:hunter2@tfleet.example.com'], /^(?!.*hunter2).*address alone/],
  [['https://tfleet.example.com/stacks?a=1'], 'address alone'],
  [['https://tfleet.example.com', 's3://states'], 'the only --state'],
])('refuses %j', (values, words) => {
  expect(() => splitStateSources(values)).toThrow(words)
})
