// A list of listeners, in the shape that React's useSyncExternalStore takes.

export class Signal<Arguments extends unknown[] = []> {
  private readonly listeners = new Set<(...values: Arguments) => void>();

  /** Returns the function that unsubscribes. */
  readonly subscribe = (listener: (...values: Arguments) => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  emit(...values: Arguments): void {
    for (const listener of this.listeners) listener(...values);
  }
}
