// Replays the pictures that the inspector wants, and compares them with the capture's, or with the unedited ones.
import { drawnDepth } from '../../client/picture-statistics';
import type { Texels } from '../../client/picture-texels';
import type { Detour } from '../../replay/cursor';
import type { Edits } from '../../replay/edits';
import type { Match } from '../../replay/match';
import { editsReach } from '../../replay/reach';
import type { Shown } from '../inspector/Inspector';
import type { Wanted } from '../inspector/planned-pictures';
import type { Ready } from './replayer';

export interface WantedReplay {
  ready: Ready;
  edits: Edits;
  output: number;
  /** Show it against what it is compared with. */
  difference: boolean;
}

export interface Verdict {
  step: number;
  /** Edits bear on the picture, so it is compared with the unedited replay, and not with the capture. */
  edited: boolean;
  /** Null if there is nothing to compare with. */
  match: Match | null;
  detour: Detour | null;
}

export async function loadReplayed(
  { plan, draw, mode, profile }: Wanted,
  { ready: { engine, session }, edits, output, difference }: WantedReplay,
  signal: AbortSignal,
): Promise<{ shown: Shown; verdict: Verdict }> {
  const { model, recipe } = session;
  const pass = model.passOf(draw);
  const [first, step] = mode === 'wipe' ? [model.firstDraw(pass), model.lastDraw(pass)] : [draw, draw];
  const edited = editsReach(model, edits, step);
  const asking = edited ? { edits, signal } : { signal };
  const captured = engine.capturedPicture(model, step, output);
  const replay = async () => {
    const plain = edited ? await session.picture(step, output, { signal }) : null;
    const earlier = mode === 'picture' ? null : await session.pictureBefore(first, output, asking);
    return { plain, earlier, ...(await session.picture(step, output, asking)) };
  };
  const [{ plain, earlier, texels, detour }, kept, framing] = await Promise.all([
    replay(),
    captured && !edited ? recipe.picture(captured) : null,
    plan.framing ? recipe.picture(plan.framing) : null,
  ]);
  const reference: Texels | null = plain?.texels ?? kept;
  return {
    shown: {
      texels,
      before: difference ? reference : (earlier?.texels ?? null),
      mode: difference ? 'change' : mode,
      full: { width: texels.width, height: texels.height },
      profile,
      drawn: plan.aspect === 'Depth' ? drawnDepth(framing ?? texels, profile.clear).box : null,
    },
    verdict: { step, edited, detour, match: reference && engine.match(texels, reference) },
  };
}
