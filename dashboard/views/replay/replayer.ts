// A viewer's replay session, which exists only while it is wanted, and the user's edits, which outlast it.
import type { CaptureModel } from '../../client/capture-model';
import { Signal } from '../../client/signal';
import { whyNoBackend } from '../../replay/apis';
import { NO_EDITS, type Edits } from '../../replay/edits';
import type { Session } from '../../replay/session';

export interface Ready {
  engine: typeof import('../../replay/index');
  session: Session;
  /** Tells this session's answers from those of an earlier one. */
  key: number;
}

export type Status =
  | { is: 'off' | 'starting' }
  | ({ is: 'ready' } & Ready)
  | { is: 'failed'; reason: string; mayRetry: boolean };

let sessions = 0;
/** By capture, so that a visit to another page of the dashboard loses no work. */
const work = new Map<string, { edits: Edits; drafts: Map<string, string> }>();

export class Replayer {
  readonly changed = new Signal();
  status: Status = { is: 'off' };
  edits: Edits;
  /** The text in each open shader editor, which may not have been applied. */
  readonly drafts: Map<string, string>;

  constructor(private readonly model: CaptureModel) {
    const { edits = NO_EDITS, drafts = new Map() } = work.get(model.id) ?? {};
    [this.edits, this.drafts] = [edits, drafts];
    work.set(model.id, { edits, drafts });
  }

  readonly start = async (): Promise<void> => {
    this.stop();
    const reason = whyNoBackend(this.model.capture.api);
    if (reason) return this.become({ is: 'failed', reason, mayRetry: false });
    let mine: Status = { is: 'starting' };
    this.become(mine);
    const fail = (reason: string) =>
      this.status === mine && this.become({ is: 'failed', reason, mayRetry: true });
    try {
      const engine = await import('../../replay/index');
      const session = await engine.Session.open(engine.recipeOf(this.model));
      if (this.status !== mine) return session.close();
      this.become((mine = { is: 'ready', engine, session, key: ++sessions }));
      void session.lost.then(fail);
    } catch (error) {
      fail((error as Error).message);
    }
  };

  stop(): void {
    if (this.status.is === 'ready') this.status.session.close();
    this.become({ is: 'off' });
  }

  edit(edits: Edits): void {
    this.edits = edits;
    work.set(this.model.id, { edits, drafts: this.drafts });
    this.changed.emit();
  }

  /** Null closes the editor. */
  draft(key: string, text: string | null): void {
    if (text === null) this.drafts.delete(key);
    else this.drafts.set(key, text);
    this.changed.emit();
  }

  private become(status: Status): void {
    this.status = status;
    this.changed.emit();
  }
}

export const draftKey = (program: number, shader: number): string => `${program} ${shader}`;
