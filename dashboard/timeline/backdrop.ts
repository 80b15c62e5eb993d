// A kept copy of the part of a canvas's painting that seldom changes, to put back in place of painting it again.
import type { Surface } from './surface';

export class Backdrop {
  private readonly copy = document.createElement('canvas');
  private causes: unknown[] | null = null;

  constructor(private readonly surface: Surface) {}

  /** `causes` are all that the painting depends on. `paint` returns false if it is unfinished, and must not be kept. */
  show(causes: unknown[], paint: () => boolean): void {
    const { context, motion, theme, width, height } = this.surface;
    const { canvas } = context;
    const all = [...causes, theme, canvas.width, canvas.height];
    if (this.causes?.every((cause, index) => cause === all[index])) {
      context.drawImage(this.copy, 0, 0, width, height);
      return;
    }
    this.causes = paint() && !motion.moving ? all : null;
    if (!this.causes) return;
    [this.copy.width, this.copy.height] = [canvas.width, canvas.height];
    this.copy.getContext('2d')!.drawImage(canvas, 0, 0);
  }

  forget(): void {
    this.causes = null;
    this.surface.invalidate();
  }
}
