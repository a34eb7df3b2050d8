/** Admits work in order, while the bytes that it holds fit. Work larger than the whole budget runs alone. */
export class ByteBudget {
  private held = 0
  private readonly waiting: { bytes: number; start: () => void }[] = []

  constructor(private readonly capacity: number) {}

  async holding<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
    await new Promise<void>((start) => {
      this.waiting.push({ bytes, start })
      this.admit()
    })
    try {
      return await work()
    } finally {
      this.held -= bytes
      this.admit()
    }
  }

  private admit(): void {
    for (let next; (next = this.waiting[0]) && (this.held === 0 || this.held + next.bytes <= this.capacity);) {
      this.waiting.shift()
      this.held += next.bytes
      next.start()
    }
  }
}
