// Keeps what a backend has put on the GPU, up to a total size, so that stepping does not send it again.

export interface Stored {
  bytes: number;
  destroy(): void;
}

export class Store {
  /** The least recently used comes first. */
  private readonly kept = new Map<string, Stored>();
  private readonly pending = new Map<string, Promise<Stored>>();
  private bytes = 0;
  private users = 0;

  constructor(private readonly mostBytes: number) {}

  /** Nothing is dropped until `work` is done, so what it gets stays good that long. */
  async using<Result>(work: () => Promise<Result>): Promise<Result> {
    this.users++;
    try {
      return await work();
    } finally {
      if (!--this.users) this.trim();
    }
  }

  /** A failure is not kept. */
  async get<Item extends Stored>(key: string, make: () => Promise<Item>): Promise<Item> {
    const known = this.find(key) ?? this.pending.get(key);
    if (known) return known as Item | Promise<Item>;
    const made = make()
      .then((item) => this.keep(key, item))
      .finally(() => this.pending.delete(key));
    this.pending.set(key, made);
    return made;
  }

  protected find(key: string): Stored | undefined {
    const item = this.kept.get(key);
    if (item && this.kept.delete(key)) this.kept.set(key, item);
    return item;
  }

  protected keep<Item extends Stored>(key: string, item: Item): Item {
    this.kept.set(key, item);
    this.bytes += item.bytes;
    return item;
  }

  private trim(): void {
    for (const [key, item] of this.kept) {
      if (this.bytes <= this.mostBytes) return;
      this.kept.delete(key);
      this.bytes -= item.bytes;
      item.destroy();
    }
  }
}
