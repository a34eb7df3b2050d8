/** Its message is the reason, for the user. */
export class UnsafeEdit extends Error {}

export function refuse(reason: string): never {
  throw new UnsafeEdit(reason)
}
