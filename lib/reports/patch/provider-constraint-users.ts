import { providerConstraintsIn, type StackFacts } from '@/lib/analysis'
import { cached, groupBy, unique } from '@/lib/common/collections'
import type { Place } from '@/lib/fleet/model'
import { ancestry, baseName } from '@/lib/terraform/file-tree'
import { isModuleFile } from '@/lib/terraform/module/files'
import { admitsProvider } from '@/lib/terraform/provider/constraint'

interface Edit {
  source: string
  from: string
  to: string
}

interface User extends Place {
  facts: StackFacts
  text: string
}

/** Which stacks of one live repo would no longer run, or might run another version, after an edit of a constraint. */
export class ProviderConstraintUsers {
  private readonly bySource = new Map<string, Map<string, User[]>>()
  private readonly answers = new Map<string, StackFacts[]>()

  constructor(private readonly stacks: readonly StackFacts[]) {}

  atLine(edit: Edit, { file, line }: Place): StackFacts[] {
    return this.affected(edit, `${file}:${line}`, () => this.usersOf(edit.source).get(`${file}:${line}`) ?? [])
  }

  /** For a local or a template, which any `generate` block of a stack below its folder may use. */
  generatedUnder(edit: Edit, folder: string): StackFacts[] {
    return this.affected(edit, folder, () =>
      [...this.usersOf(edit.source).values()]
        .flat()
        .filter(
          ({ facts, file }) => !isModuleFile(baseName(file)) && ancestry(facts.stack.code?.path ?? '').includes(folder),
        ),
    )
  }

  private affected({ source, from, to }: Edit, key: string, users: () => User[]): StackFacts[] {
    return cached(this.answers, [source, from, to, key].join('\n'), () => {
      const isAffected = ({ facts, text }: User): boolean => {
        const locked = facts.code?.lockedProviders?.[source]
        return text === from && !(locked && admitsProvider(to, locked))
      }
      return unique(
        users()
          .filter(isAffected)
          .map(({ facts }) => facts),
      )
    })
  }

  private usersOf(source: string): Map<string, User[]> {
    return cached(this.bySource, source, () => {
      const users = this.stacks.flatMap((facts) =>
        (facts.code ? providerConstraintsIn(facts.code, source) : []).flatMap(
          ({ evidence: { file, line }, text, use }) => (use ? [] : [{ facts, file, line, text }]),
        ),
      )
      return groupBy(users, ({ file, line }) => `${file}:${line}`)
    })
  }
}
