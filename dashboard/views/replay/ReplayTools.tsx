// Turns replay on and off, and chooses what it shows over the picture.
import { useEffect, type ReactNode } from 'react';
import type { ReplayView } from '../../client/capture-address';
import { useViewed, useViewer } from '../capture/viewer';
import { Choice } from '../controls/Choice';
import { useActions } from '../shell/actions';
import './replay.css';

const TOOLS: { value: ReplayView; text: string; about: string; key: string }[] = [
  { value: 'wire', text: 'Wire', about: 'the draw’s triangles over its picture', key: 'Shift+E' },
  { value: 'overdraw', text: 'Overdraw', about: 'how many draws reached each texel', key: 'Shift+D' },
  { value: 'cost', text: 'Cost', about: 'where on the screen the draw’s time goes', key: 'Shift+T' },
  { value: 'difference', text: 'Difference', about: 'where the replayed picture differs', key: 'Shift+X' },
];

/** The session lives for as long as the address asks for it. */
export function useReplaySession(): void {
  const { replayer } = useViewer();
  const wanted = useViewed(({ replay }) => replay !== null);
  useEffect(() => {
    if (!wanted) return;
    void replayer.start();
    return () => replayer.stop();
  }, [replayer, wanted]);
}

export function ReplayTools(): ReactNode {
  const viewer = useViewer();
  const view = useViewed(({ replay }) => replay);
  const tool = view === 'fragments' ? 'overdraw' : view;
  const toggle = () => viewer.update({ replay: view ? null : 'picture' });
  const choose = (to: ReplayView | null) =>
    viewer.update({
      replay: to === tool ? 'picture' : to,
      inspector: { ...viewer.state.inspector, mode: 'picture' },
    });
  useActions(
    [
      { label: 'Replay on this GPU, or stop', keys: ['Shift+R'], run: toggle },
      ...TOOLS.map(({ value, about, key }) => ({
        label: `Show ${about}`,
        keys: [key],
        run: () => choose(value),
      })),
    ].map((action) => ({ ...action, group: 'Replay' })),
  );
  return (
    <div className="cluster replay-tools">
      <button
        className="button"
        aria-pressed={!!view}
        title="Draw it again on this browser’s GPU, at full size (Shift+R)"
        onClick={toggle}
      >
        Replay
      </button>
      <Choice
        label="Replay tool"
        value={tool}
        options={TOOLS.map(({ value, text, about, key }) => ({
          value,
          text,
          title: `Show ${about} (${key})`,
        }))}
        onChange={choose}
      />
    </div>
  );
}
