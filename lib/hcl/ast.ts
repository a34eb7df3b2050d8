export interface HclFile {
  body: Body
  errors: SyntaxProblem[]
  /** Lines written in a form that only Terraform 0.11 parses. */
  legacyLines: number[]
}

/** The message never quotes the source, which may hold a secret. */
export interface SyntaxProblem {
  message: string
  line: number
}

export interface Body {
  attributes: Attribute[]
  blocks: Block[]
}

export interface Attribute {
  name: string
  value: Expression
  line: number
  /** Offsets of the value in the file's text. */
  start: number
  end: number
}

export interface Block {
  type: string
  labels: string[]
  body: Body
  line: number
  start: number
}

export type BinaryOperator = '||' | '&&' | '==' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | '/' | '%'

export interface ForClause {
  keyName: string | null
  valueName: string
  collection: Expression
}

export interface ObjectItem {
  key: Expression
  value: Expression
  /** Absent where the object was written as JSON or as a block. */
  line?: number
}

export type Expression =
  | { kind: 'literal'; value: string | number | boolean | null }
  | { kind: 'template'; parts: Expression[] }
  /** `"${x}"` alone, which yields `x` without turning it into a string. */
  | { kind: 'wrapped'; inner: Expression }
  | { kind: 'template-for'; clause: ForClause; body: Expression }
  | { kind: 'tuple'; items: Expression[] }
  | { kind: 'object'; items: ObjectItem[] }
  | { kind: 'variable'; name: string }
  | { kind: 'attribute'; target: Expression; name: string }
  | { kind: 'index'; target: Expression; key: Expression }
  /** `each` is evaluated once per element, which it reaches through `splat-item`. */
  | { kind: 'splat'; target: Expression; each: Expression }
  | { kind: 'splat-item' }
  | { kind: 'call'; name: string; args: Expression[]; expandLast: boolean; line: number }
  | { kind: 'unary'; operator: '!' | '-'; operand: Expression }
  | { kind: 'binary'; operator: BinaryOperator; left: Expression; right: Expression }
  | { kind: 'conditional'; condition: Expression; whenTrue: Expression; whenFalse: Expression }
  | {
      kind: 'for'
      clause: ForClause
      key: Expression | null
      value: Expression
      grouped: boolean
      filter: Expression | null
    }

export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>

export function literal(value: string | number | boolean | null): Expression {
  return { kind: 'literal', value }
}

export function attributeOf(body: Body | undefined, name: string): Attribute | undefined {
  return body?.attributes.find((attribute) => attribute.name === name)
}

export function blocksOf(body: Body | undefined, type: string): Block[] {
  return body?.blocks.filter((block) => block.type === type) ?? []
}

export function literalText(expression: Expression | undefined): string | null {
  if (expression?.kind === 'wrapped') return literalText(expression.inner)
  return expression?.kind === 'literal' && typeof expression.value === 'string' ? expression.value : null
}

/** A block's body as an object, which is how Terraform 0.11 wrote maps: `config { key = "a" }`. */
export function bodyAsObject(body: Body): Expression {
  const attributes = body.attributes.map(({ name, value }) => ({ key: literal(name), value }))
  const blocks = body.blocks.map((block) => ({ key: literal(block.type), value: bodyAsObject(block.body) }))
  return { kind: 'object', items: [...attributes, ...blocks] }
}

/** An argument that may be written as `name = {…}` or as `name {…}`. */
export function argumentOf(body: Body | undefined, name: string): Expression | undefined {
  const attribute = attributeOf(body, name)
  if (attribute) return attribute.value
  const block = body?.blocks.find((candidate) => candidate.type === name)
  return block && bodyAsObject(block.body)
}
