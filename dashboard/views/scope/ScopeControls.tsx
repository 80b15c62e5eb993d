// The scope's choices and their keys: axis, smoothing, folding, selection, zoom and its own window.
import type { ReactNode } from 'react';
import {
  AXES,
  formatAddress,
  parseAddress,
  smoothingInEffect,
  SMOOTHINGS,
  type Axis,
  type RecordingAddress,
  type Smoothing,
} from '../../client/address';
import { currentPath, withBase } from '../../client/base';
import type { Frame } from '../../client/types';
import { foldableKeys, findGroups } from '../../timeline/folding';
import { axisInEffect } from '../../timeline/layout';
import type { Scope } from '../../timeline/scope';
import { Choice } from '../controls/Choice';
import { IconButton } from '../controls/Icon';
import { zoomActions, ZoomButtons } from '../controls/Zoom';
import { useActions, type Action } from '../shell/actions';
import { inspectLane, update } from '../shell/navigation';
import { announce } from '../shell/Toast';

const AXIS_OPTIONS: Record<Axis, { text: string; title: string }> = {
  gpu: { text: 'GPU', title: 'Lay passes along GPU time' },
  cpu: { text: 'CPU', title: 'Lay passes along CPU time' },
  order: { text: 'Order', title: 'Lay passes in pipeline order, sized by their draws' },
};

export const smoothingText = (seconds: number): string =>
  seconds === 0 ? 'This frame' : `${seconds === 0.25 ? '¼' : seconds} s`;
/** Names the figure that `typicalTime` gives. */
export const typicalText = (seconds: number): string =>
  seconds === 0 ? 'Typical' : `Typical, ${smoothingText(seconds)}`;
const smoothingTitle = (seconds: Smoothing) =>
  seconds === 0 ? "Size passes by this frame's readings" : `Smooth sizes over ${smoothingText(seconds)}`;

export function toggleFold(key: string): void {
  const address = parseAddress(currentPath(), location.search);
  const folded = address?.page === 'recording' ? address.state.folded : [];
  update({ folded: folded.includes(key) ? folded.filter((other) => other !== key) : [...folded, key] });
}

function popOut(address: RecordingAddress): void {
  const name = `framescope-${address.recording}-${address.stream}`;
  const opened = window.open(
    withBase(formatAddress({ ...address, scopeOnly: true })),
    name,
    'popup,width=1100,height=600',
  );
  if (!opened) announce('The browser blocked the new window.');
}

interface ScopeControlsProps {
  scope: Scope | undefined;
  address: RecordingAddress;
  frame: Frame | null;
}

export function ScopeControls({ scope, address, frame }: ScopeControlsProps): ReactNode {
  const { state } = address;
  const passes = frame?.passes ?? [];
  const selected = passes.findIndex(({ id }) => id === state.pass);
  const smooth = smoothingInEffect(state);
  const foldable = foldableKeys(passes);

  const setAxis = (axis: Axis) => update({ axis, zoom: null });
  const setSmoothing = (seconds: Smoothing) => update({ smooth: seconds, exact: false });
  const foldAll = () => update({ folded: state.folded.length ? [] : foldable });
  const foldSelected = () => {
    const around = findGroups(passes, new Set(state.folded)).findLast(
      ({ first, last }) => first <= selected && selected <= last,
    );
    if (around) toggleFold(around.key);
  };
  const select = (step: number) => {
    const pass = passes[selected < 0 ? 0 : selected + step];
    if (pass) update({ pass: pass.id, draw: null }, 'select');
  };
  const fit = () => scope?.fit();
  const resetZoom = () => scope?.viewport.show(null);

  const actions: Omit<Action, 'group'>[] = [
    ...AXES.map((axis, index) => ({
      label: AXIS_OPTIONS[axis].title,
      keys: [`${index + 1}`],
      run: () => setAxis(axis),
    })),
    {
      label: 'Take the next smoothing',
      keys: ['M'],
      run: () => setSmoothing(SMOOTHINGS[(SMOOTHINGS.indexOf(smooth) + 1) % SMOOTHINGS.length]!),
    },
    ...SMOOTHINGS.map((seconds) => ({ label: smoothingTitle(seconds), run: () => setSmoothing(seconds) })),
    ...zoomActions('Scope', scope?.viewport, fit),
    { label: 'Return to the automatic axis', keys: ['0'], run: resetZoom },
    {
      label: 'Zoom to the selection',
      keys: ['Z'],
      disabled: selected < 0,
      run: () => scope?.zoomToSelection(),
    },
    { label: 'Select the next pass', keys: ['↓'], repeats: true, run: () => select(1) },
    { label: 'Select the previous pass', keys: ['↑'], repeats: true, run: () => select(-1) },
    { label: 'Fold or unfold all debug groups', keys: ['C'], disabled: !foldable.length, run: foldAll },
    {
      label: "Fold or unfold the selected pass's group",
      keys: ['Shift+C'],
      disabled: selected < 0,
      run: foldSelected,
    },
    {
      label: state.inspect === null ? 'Clear the selection' : 'Close the inspector',
      keys: ['Esc'],
      run: () =>
        state.inspect === null
          ? update(state.pass ? { pass: null, draw: null } : { range: null })
          : inspectLane(null),
    },
    {
      label: 'Pop out into its own window',
      keys: ['O'],
      disabled: address.scopeOnly,
      run: () => popOut(address),
    },
  ];
  useActions(actions.map((action) => ({ ...action, group: 'Scope' })));

  return (
    <>
      <Choice
        label="Axis"
        value={axisInEffect(state.axis, frame)}
        options={AXES.map((value, index) => ({
          value,
          text: AXIS_OPTIONS[value].text,
          title: `${AXIS_OPTIONS[value].title} (${index + 1})`,
        }))}
        onChange={setAxis}
      />
      <Choice
        label="Smoothing"
        value={smooth}
        options={SMOOTHINGS.map((value) => ({
          value,
          text: smoothingText(value),
          title: smoothingTitle(value),
        }))}
        onChange={setSmoothing}
      />
      <span className="spacer" />
      <div className="cluster">
        {state.zoom && (
          <IconButton icon="reset" label="Return to the automatic axis" shortcut="0" onClick={resetZoom} />
        )}
        <ZoomButtons name="scope" viewport={scope?.viewport} fit={fit} />
        <IconButton
          icon="fold"
          label="Fold all debug groups"
          shortcut="C"
          aria-pressed={state.folded.length > 0}
          disabled={!foldable.length}
          onClick={foldAll}
        />
        {!address.scopeOnly && (
          <IconButton icon="pop-out" label="Pop out the scope" shortcut="O" onClick={() => popOut(address)} />
        )}
      </div>
    </>
  );
}
