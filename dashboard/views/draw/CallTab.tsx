// A step at a glance: its call, what it read and wrote, what changed for it, and the calls that led up to it.
import { useSyncExternalStore, type ReactNode } from 'react';
import type { CaptureModel } from '../../client/capture-model';
import type { Output, Transfer } from '../../client/capture-types';
import { componentKind } from '../../client/components';
import { formatCount, plural } from '../../client/format';
import { outputSubject, showing, SOURCE_SUBJECT } from '../../client/picture-address';
import { clearedTexel, clearTexts, layoutOf } from '../../client/picture-clears';
import { choicesChanged, choicesFor, displayFor } from '../../client/picture-display';
import { unfittedLook } from '../../client/picture-paint';
import { profileOf } from '../../client/picture-profiles';
import { ViewLink } from '../capture/links';
import { useViewer } from '../capture/viewer';
import { IconButton } from '../controls/Icon';
import { Facts } from '../controls/Tooltip';
import { Findings } from '../geometry/Findings';
import { Swatch } from '../inspector/Probe';
import { copy } from '../shell/Toast';
import {
  countPrimitives,
  countVertices,
  describeImage,
  describeRectangle,
  modeName,
  onlyChanges,
  stateOf,
  transferEffects,
} from './describe';
import { InputPicture, Writer } from './InputsTab';
import { Absent, ComparedWith, Section, usePage, type TabProps } from './parts';
import { toTab } from './place';
import { StateEntries } from './StateTab';

const CALLS_PER_PAGE = 200;

function Call({ text }: { text: string }): ReactNode {
  const [, name, rest] = /^(\w*)([^]*)/.exec(text)!;
  return (
    <code>
      <b>{name}</b>
      {rest}
    </code>
  );
}

function CallsBefore({ calls, leftOut }: { calls: string[]; leftOut: number }): ReactNode {
  const [shown, first, pager] = usePage('calls', calls, CALLS_PER_PAGE);
  return (
    <Section
      title="Calls before it"
      aside={calls.length > CALLS_PER_PAGE ? pager : calls.length > 0 && formatCount(calls.length)}
    >
      {leftOut > 0 && <Absent>{plural(leftOut, 'more call')} since the step before: not kept.</Absent>}
      {calls.length + leftOut === 0 && <p className="muted">None were recorded since the step before.</p>}
      <ul className="draw-calls">
        {shown.map((call, index) => (
          <li key={first + index}>
            <Call text={call} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function transferRows(model: CaptureModel, pass: number, transfer: Transfer): [string, ReactNode][] {
  const { source, color, depth, stencil, from, to } = transfer;
  const copied = { Color: color, Depth: depth, Stencil: stencil };
  const outputs = model.frame.passes[pass]!.outputs.filter(({ aspect }) => copied[aspect]);
  const effects = transferEffects(transfer, model.target(source), model.target(outputs[0]?.target ?? 0));
  const aspects = [color && 'colour', depth && 'depth', stencil && 'stencil'].filter(Boolean);
  return [
    ['Copies', aspects.join(', ') || 'nothing that was recorded'],
    [
      'From',
      <>
        {source ? (
          <ViewLink to={{ inspector: showing(SOURCE_SUBJECT) }}>{model.targetName(source)}</ViewLink>
        ) : (
          'unknown'
        )}
        {from && `, ${describeRectangle(from)}`}
        <Writer pass={pass} target={source} />
      </>,
    ],
    [
      'To',
      [...new Set(outputs.map(({ target }) => model.targetName(target))), to && describeRectangle(to)]
        .filter(Boolean)
        .join(', '),
    ],
    ['Resolves', effects.resolves],
    ['Scales', effects.scales],
    ['Flips', effects.flips],
  ];
}

function workRows(model: CaptureModel, index: number): [string, ReactNode][] {
  const draw = model.frame.draws[index]!;
  const pass = model.passOf(index);
  const primitives = model.reading.draw_primitives[index] ?? null;
  switch (draw.kind) {
    case 'Draw': {
      const instances =
        draw.instances !== 1 && draw.vertices >= 0 ? ` × ${plural(draw.instances, 'instance')}` : '';
      const what = [
        countVertices(draw) + instances,
        primitives !== null && countPrimitives(draw.mode, primitives),
      ];
      return [
        ['Drew', <ViewLink to={toTab('geometry')}>{what.filter(Boolean).join(', making ')}</ViewLink>],
        ['Mode', modeName(draw.mode)],
      ];
    }
    case 'Dispatch':
      return [['Work groups', draw.vertices < 0 ? 'unknown' : formatCount(draw.vertices)]];
    case 'Transfer':
      return draw.transfer
        ? transferRows(model, pass, draw.transfer)
        : [['Copies', 'The program did not say what.']];
    case 'Mipmaps': {
      const id = model.frame.passes[pass]!.outputs[0]?.target ?? 0;
      const levels = model.target(id)?.levels ?? 0;
      return [
        [
          'Makes',
          `${levels > 1 ? plural(levels - 1, 'smaller mip') : 'the smaller mips'} of ${id ? model.targetName(id) : 'a texture'}`,
        ],
      ];
    }
    case 'Clear':
      return [];
  }
}

/** As the inspector shows it. Where that depends on the picture's other values, there is none. */
function ClearSwatch({ output }: { output: Output }): ReactNode {
  const { model } = useViewer();
  const profile = profileOf(model, output.target, output.aspect);
  const chosen = useSyncExternalStore(choicesChanged.subscribe, () => choicesFor(profile));
  const [layout, values] = [layoutOf(model, output), clearedTexel(model, output)];
  if (!layout || !values || componentKind(layout.component) === 'integer') return null;
  const display = displayFor(profile, layout, chosen);
  return !display.fit && <Swatch values={values} look={unfittedLook(layout.channels, display, profile)} />;
}

function ClearedTo({ output }: { output: Output }): ReactNode {
  const numbers = clearTexts(useViewer().model, output);
  if (!numbers) return <span className="muted">not cleared</span>;
  return (
    <span className="draw-cleared">
      <span className="muted">cleared to</span>
      {output.aspect === 'Color' && <ClearSwatch output={output} />}
      {numbers.join(', ')}
    </span>
  );
}

function Outputs({ pass }: { pass: number }): ReactNode {
  const { model } = useViewer();
  const whole = model.frame.passes[pass]!;
  return (
    <Section title="Its pass writes">
      {whole.outputs.length === 0 && <p className="muted">No target was recorded.</p>}
      <ul className="draw-outputs">
        {whole.outputs.map((output, index) => {
          const { target, aspect, level, layer } = output;
          const image = model.target(target);
          const about = [
            aspect !== 'Color' &&
              !new RegExp(aspect, 'i').test(model.targetName(target)) &&
              aspect.toLowerCase(),
            image &&
              describeImage(
                { ...image, format: profileOf(model, target, aspect).format },
                model.targetName(target),
              ),
            level > 0 && `mip ${level}`,
            layer > 0 && `layer ${layer}`,
          ];
          return (
            <li key={index}>
              <span>
                <ViewLink to={{ inspector: showing(outputSubject(whole, index)) }}>
                  {model.targetName(target)}
                </ViewLink>{' '}
                <small>{about.filter(Boolean).join(' · ')}</small>
              </span>
              {whole.kind === 'Render' && <ClearedTo output={output} />}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

export function CallTab({ draw: index }: TabProps): ReactNode {
  const { model } = useViewer();
  const draw = model.frame.draws[index]!;
  const pass = model.passOf(index);

  const changes = onlyChanges(stateOf(model, index)).flatMap((group) =>
    group.entries.map((entry) => ({ ...entry, name: `${group.name}: ${entry.name}` })),
  );
  const indirect = model.item('buffers', draw.indirect);
  return (
    <div className="draw-scroll">
      <section className="draw-section" aria-label="Call">
        {draw.call ? (
          <div className="draw-call">
            <Call text={draw.call} />
            <IconButton icon="copy" label="Copy the call" onClick={() => copy(draw.call!, 'Call')} />
          </div>
        ) : (
          <Absent>The program did not supply this step’s call.</Absent>
        )}
        <Facts
          rows={[
            ...workRows(model, index),
            [
              'Arguments',
              indirect &&
                `from ${indirect.label ?? 'a buffer'}, at byte ${formatCount(draw.indirect_offset)}`,
            ],
          ]}
        />
        <Findings draw={index} only={({ fault }) => fault} />
      </section>
      {draw.inputs.length > 0 && (
        <Section title="It reads">
          <ul className="draw-reads">
            {draw.inputs.map((_, input) => (
              <li key={input}>
                <InputPicture draw={index} input={input} side={72} captioned />
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Outputs pass={pass} />
      {changes.length > 0 && (
        <Section title="State" aside={<ComparedWith draw={index} changes={changes.length} />}>
          <StateEntries entries={changes} />
        </Section>
      )}
      {(draw.call || draw.calls_before.length > 0) && (
        <CallsBefore key={index} calls={draw.calls_before} leftOut={draw.calls_left_out} />
      )}
    </div>
  );
}
