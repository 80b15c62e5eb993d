// Keeps what was costly to get, up to a total size, and shares one request among all who wait for the same thing.

interface Pending<Value> {
  promise: Promise<Value>;
  controller: AbortController;
  waiting: number;
}

export class SharedCache<Value> {
  /** The least recently used comes first. */
  private readonly kept = new Map<string, Value>();
  private readonly pending = new Map<string, Pending<Value>>();
  private bytes = 0;

  constructor(
    private readonly mostBytes: number,
    private readonly bytesOf: (value: Value) => number,
  ) {}

  peek(key: string): Value | undefined {
    const value = this.kept.get(key);
    if (value !== undefined && this.kept.delete(key)) this.kept.set(key, value);
    return value;
  }

  /** `load` is cancelled once all who asked have given up. A failure is not kept. */
  async get(
    key: string,
    load: (signal: AbortSignal) => Promise<Value>,
    signal?: AbortSignal,
  ): Promise<Value> {
    const known = this.peek(key);
    if (known !== undefined) return known;
    signal?.throwIfAborted();
    const request = this.pending.get(key) ?? this.start(key, load);
    request.waiting++;
    return new Promise((resolve, reject) => {
      const leave = () => {
        reject(signal?.reason);
        request.waiting--;
        // A step gives up its prefetch and asks for the same picture in one go, which must not start it afresh.
        setTimeout(() => {
          if (request.waiting > 0 || this.pending.get(key) !== request) return;
          this.pending.delete(key);
          request.controller.abort();
        });
      };
      signal?.addEventListener('abort', leave, { once: true });
      request.promise.then(resolve, reject).finally(() => signal?.removeEventListener('abort', leave));
    });
  }

  private start(key: string, load: (signal: AbortSignal) => Promise<Value>): Pending<Value> {
    const controller = new AbortController();
    const promise = load(controller.signal)
      .then((value) => this.keep(key, value))
      .finally(() => controller.signal.aborted || this.pending.delete(key));
    const request = { promise, controller, waiting: 0 };
    this.pending.set(key, request);
    return request;
  }

  private keep(key: string, value: Value): Value {
    if (this.kept.has(key)) return value;
    this.kept.set(key, value);
    this.bytes += this.bytesOf(value);
    for (const [oldKey, old] of this.kept) {
      if (this.bytes <= this.mostBytes || oldKey === key) break;
      this.kept.delete(oldKey);
      this.bytes -= this.bytesOf(old);
    }
    return value;
  }
}
