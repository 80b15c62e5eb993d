// Overdraw as heat over the picture, with its scale, and its numbers for the side panel.
import type { ReactNode } from 'react';
import { formatCount, formatPercent, plural, sentence } from '../../client/format';
import type { Texel } from '../../client/picture-address';
import { whyNoBackend } from '../../replay/apis';
import type { Overdraw, OverdrawFigures } from '../../replay/overdraw';
import { DrawLink, ViewLink } from '../capture/links';
import { useCapture, useViewer } from '../capture/viewer';
import { Choice } from '../controls/Choice';
import { Section } from '../inspector/fields';
import { Note } from '../inspector/Inspector';
import type { Overlay } from '../inspector/stage-paint';
import { HEAT_GRADIENT, heatColour, HeatOverlay, heatPixel } from './heat';
import { rest, useReplayed } from './queries';

/** Past this the scale is logarithmic, or one hot spot would leave all the rest one colour. */
const MOST_LINEAR = 16;
const MOST_BANDS = 8;

const shareOf = (count: number, most: number) =>
  most > MOST_LINEAR ? Math.log(count) / Math.log(most) : (count - 1) / Math.max(1, most - 1);

const orMore = (text: string, saturated: boolean) => (saturated ? `${text} or more` : text);

function overlayOf({ counts, whole, each }: Overdraw): Overlay {
  const { width, values, ceiling } = counts;
  const colours = whole.texels.map((_, count) => heatPixel(count ? shareOf(count, whole.most) : null));
  const at = ({ x, y }: Texel) => values[y * width + x] ?? 0;
  return new HeatOverlay(
    counts,
    values.map((count) => colours[count]!),
    (texel) => `${at(texel)}${at(texel) === ceiling ? '+' : ''}`,
    (texel) => orMore(plural(at(texel), each), at(texel) === ceiling),
  );
}

/** The first and last count of each row: every count while they are few, and else powers of two. */
function bandsOf(most: number): [number, number][] {
  const bands: [number, number][] = [];
  for (let first = 1; first <= most; first = bands.at(-1)![1] + 1)
    bands.push([first, most <= MOST_BANDS ? first : Math.min(most, 2 * first - 1)]);
  return bands;
}

function Figures({ data }: { data: Overdraw }): ReactNode {
  const { update } = useViewer();
  const { figures, whole, each, counts } = data;
  const row = (key: string, name: ReactNode, cell: (figures: OverdrawFigures) => string) => (
    <tr key={key}>
      <th>{name}</th>
      <td>{cell(figures)}</td>
      <td>{cell(whole)}</td>
    </tr>
  );
  const band = ([first, last]: [number, number]) =>
    row(
      `${first}`,
      <>
        <span
          className="texel-swatch"
          style={{ background: `rgb(${heatColour(shareOf(first, whole.most)).join()})` }}
        />{' '}
        {first < last
          ? `${formatCount(first)}–${plural(last, each)}`
          : orMore(plural(first, each), first === counts.ceiling)}
      </>,
      ({ texels }) =>
        formatPercent(
          texels.slice(first, last + 1).reduce((sum, some) => sum + some, 0) / counts.values.length,
        ),
    );
  return (
    <Section
      title="Overdraw"
      tools={
        <Choice
          label="Count"
          value={each}
          options={[
            { value: 'draw', text: 'Draws', title: 'A draw counts once at a texel' },
            { value: 'fragment', text: 'Fragments', title: 'Each of a draw’s layers at a texel counts' },
          ]}
          onChange={(to) => update({ replay: to === 'draw' ? 'overdraw' : 'fragments' })}
        />
      }
    >
      <table className="figures" aria-label="Overdraw of the pass">
        <thead>
          <tr>
            <th />
            <th>So far</th>
            <th>Whole pass</th>
          </tr>
        </thead>
        <tbody>
          {row('reached', 'Reached', ({ reached }) => formatPercent(reached))}
          {row('mean', 'Mean there', ({ mean, saturated }) => orMore(formatCount(mean), saturated))}
          {row('most', 'Most', ({ most, saturated }) => orMore(formatCount(most), saturated))}
          {row('total', 'Sum', ({ total, saturated }) => orMore(formatCount(total), saturated))}
          {bandsOf(whole.most).map(band)}
        </tbody>
      </table>
      <p className="muted">After culling and scissors, and before discard and the depth and stencil tests.</p>
    </Section>
  );
}

/** A row of the pass's facts. While replay is on it has the whole pass's figures, and either way it leads to the heat. */
export function OverdrawFact(): ReactNode {
  const { model, pass, state } = useCapture();
  const { data, error } = useReplayed(['pass overdraw', pass], async ({ engine, session }, asking) => {
    await rest(asking.signal);
    const { whole, leftOut } = await engine.overdraw(session, model.lastDraw(pass), 'draw', asking);
    return { ...whole, partial: leftOut.size > 0 };
  });
  if (whyNoBackend(model.capture.api) || error) return null;
  return (
    <>
      <dt>Overdraw</dt>
      <dd>
        <ViewLink
          to={{ replay: 'overdraw', inspector: { ...state.inspector, mode: 'picture' } }}
          title="Show it over the picture"
        >
          {!data
            ? 'Count it by replay'
            : data.mean === null
              ? 'No texel is reached'
              : `mean ${formatCount(data.mean)}, most ${formatCount(data.most)}`}
        </ViewLink>
        {data?.partial && ', of the draws that can be replayed'}
      </dd>
    </>
  );
}

export function useOverdraw(
  step: number,
  each: Overdraw['each'] | null,
): { overlay?: Overlay; note: ReactNode; side?: ReactNode } {
  const { model } = useViewer();
  const { data, error, isFetching } = useReplayed(
    ['overdraw', step, each],
    async ({ engine, session }, asking) => {
      const counted = await engine.overdraw(session, step, each!, asking);
      return { ...counted, overlay: overlayOf(counted) };
    },
    { enabled: !!each, keep: true },
  );
  if (error) return { note: <Note trouble>No overdraw. {sentence(error.message)}</Note> };
  if (data?.pass !== model.passOf(step)) return { note: isFetching && <Note>Counting…</Note> };
  const { whole, leftOut } = data;
  const [first] = leftOut;
  const note = (
    <>
      <Note>
        <b>Overdraw</b>{' '}
        {whole.most === 0 ? (
          'No draw of the pass reaches a texel'
        ) : (
          <>
            1<span className="change-ramp" style={{ background: HEAT_GRADIENT }} />
            {orMore(plural(whole.most, data.each), whole.saturated)}, the most in this pass
            {whole.most > MOST_LINEAR && ' (logarithmic)'}
          </>
        )}
      </Note>
      {first && (
        <Note trouble>
          <DrawLink draw={first[0]} />{' '}
          {leftOut.size > 1 ? `and ${plural(leftOut.size - 1, 'other draw')} are` : 'is'} not counted.{' '}
          {first[1]}
        </Note>
      )}
    </>
  );
  return { overlay: data.overlay, note, side: <Figures data={data} /> };
}
