import { ArgumentError, type HclFunction, type Scope } from '../scope'
import { booleanOf, HclObject, itemsOf, numberOf, textOf, type Value } from '../values'

export type FunctionTable = Record<string, HclFunction>

export function reject(message: string): never {
  throw new ArgumentError(message)
}

export function text(value: Value | undefined): string {
  return textOf(value) ?? reject('a string is required')
}

export function number(value: Value | undefined): number {
  return numberOf(value) ?? reject('a number is required')
}

export function integer(value: Value | undefined): number {
  const result = number(value)
  return Number.isInteger(result) ? result : reject('a whole number is required')
}

export function boolean(value: Value | undefined): boolean {
  return booleanOf(value) ?? reject('a boolean is required')
}

export function list(value: Value | undefined): Value[] {
  return itemsOf(value) ?? reject('a list is required')
}

export function object(value: Value | undefined): HclObject {
  return value instanceof HclObject ? value : reject('a map is required')
}

/** A function of wholly known arguments. */
export function strict(run: HclFunction['run']): HclFunction {
  return { run }
}

/** A function that looks only at the outside of its arguments, so unknown members pass through it. */
export function shallow(run: HclFunction['run']): HclFunction {
  return {
    needs: 'shallow',
    run(args: Value[], scope: Scope): Value {
      const result = run(args, scope)
      scope.budget.spend(result instanceof HclObject ? result.size : (itemsOf(result)?.length ?? 0))
      return result
    },
  }
}

export function ofText(run: (...args: string[]) => Value): HclFunction {
  return strict((args) => (args.length === run.length ? run(...args.map(text)) : reject('wrong number of arguments')))
}

/** Turns a library's complaint about its input into an argument error that quotes none of that input. */
export function orReject<Result>(message: string, attempt: () => Result): Result {
  try {
    return attempt()
  } catch {
    return reject(message)
  }
}

let segmenter: Intl.Segmenter | undefined

/** What Terraform counts as characters: a letter with its accents is one, and so is CRLF. */
export function graphemes(subject: string): string[] {
  if (/^[\n -~]*$/.test(subject)) return [...subject]
  const split = (piece: string): string[] =>
    Array.from((segmenter ??= new Intl.Segmenter('en')).segment(piece), ({ segment }) => segment)
  // The segmenter's time grows with the square of its input, so it is given a line, or part of one, at a time.
  return (subject.match(/[^\n]{1,1000}\n?|\n/gu) ?? []).flatMap(split)
}
