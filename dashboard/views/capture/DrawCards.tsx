// The frame's draws as cards, grouped by pass, under the field that finds them. Only the cards on view exist.
import { defaultRangeExtractor, useVirtualizer, type Range } from '@tanstack/react-virtual';
import { memo, useCallback, useEffect, useMemo, useRef, useSyncExternalStore, type ReactNode } from 'react';
import { cardRows } from '../../client/capture-cards';
import { nanosecondsToMs, passTargets, whatItDrew } from '../../client/capture-describe';
import { programName, TRAITS } from '../../client/capture-search';
import { formatCount, formatMs, plural } from '../../client/format';
import { whyNoShape } from '../../client/geometry-figures';
import type { Pass } from '../../client/types';
import { Filter } from '../controls/Filter';
import { Icon } from '../controls/Icon';
import { DrawShape } from '../geometry/DrawShape';
import { KindMark, Program } from '../scope/marks';
import { useActions } from '../shell/actions';
import { DrawLink, PassLink, ViewLink } from './links';
import { useViewed, useViewer } from './viewer';

const HEADING_PX = 42;
const CARD_PX = 60;
const SEARCH_HELP = `Words match a draw's name, program, pass or target. Also program:NAME, target:NAME, and is:${Object.keys(TRAITS).join(', is:')}`;

/** Whether the draw, or with `wholePass` the pass that it ends, is pointed at anywhere on the page. */
function useLit(draw: number, wholePass: boolean): boolean {
  const viewer = useViewer();
  return useSyncExternalStore(
    viewer.peeked.subscribe,
    () => viewer.peeking?.draw === draw && !!viewer.peeking.wholePass === wholePass,
  );
}

const PassHeading = memo(function PassHeading({ pass }: { pass: number }) {
  const { model } = useViewer();
  const { kind, groups, draw_count } = model.frame.passes[pass]!;
  const [name, gpuMs] = [model.passName(pass), nanosecondsToMs(model.capture.history[pass]?.gpu_ns)];
  const lit = useLit(model.lastDraw(pass), true);
  const around = groups
    .filter((group) => group !== name)
    .map((group) => `${group} › `)
    .join('');
  const targets = passTargets(model, pass).join(', ');
  return (
    <PassLink pass={pass} className={lit ? 'pass-heading lit' : 'pass-heading'} inList>
      <span className="clip">
        <KindMark kind={kind.toLowerCase() as Pass['kind']} /> <span className="muted">{around}</span>
        <strong>{name}</strong>
      </span>
      <span className="muted numeric">{gpuMs !== null && formatMs(gpuMs)}</span>
      <small className="clip">
        {kind === 'Render' || draw_count > 1 ? plural(draw_count, 'step') : kind}
        {targets && targets !== name && ` → ${targets}`}
      </small>
      <small>{model.reading.passes[pass]?.unread && 'unread'}</small>
    </PassLink>
  );
});

const Card = memo(function Card({ draw }: { draw: number }) {
  const viewer = useViewer();
  const { model } = viewer;
  const chosen = useViewed(() => viewer.chosen === draw);
  const own = model.frame.draws[draw]!;
  const [program, findings] = [programName(model, own), model.findings(draw) ?? []];
  const faults = findings.filter(({ fault }) => fault).length;
  const shapeless = own.kind === 'Draw' && whyNoShape(model, draw);
  const lit = useLit(draw, false);
  return (
    <DrawLink draw={draw} className={lit ? 'draw-card lit' : 'draw-card'} current={chosen} inList>
      <span className="draw-card-shape">
        <DrawShape draw={draw} />
      </span>
      <span className="draw-card-text">
        <strong className="clip">{model.drawName(draw)}</strong>
        <span className="draw-card-work">
          <span className="clip muted">{whatItDrew(model, draw)}</span>
          {model.isPictured(draw) === false && <span className="draw-card-aside">no picture</span>}
        </span>
        <small className="clip">
          {faults > 0 ? (
            <span className="error">
              <Icon name="warning" /> {plural(faults, 'fault')}{' '}
            </span>
          ) : (
            findings.length > 0 && (
              <span>
                <Icon name="info" /> {plural(findings.length, 'hint')}{' '}
              </span>
            )
          )}
          {shapeless ? `No shape: ${shapeless}` : program && <Program name={program} />}
        </small>
        {!shapeless && <span className="draw-card-aside">step {formatCount(draw + 1)}</span>}
      </span>
    </DrawLink>
  );
});

function CardList({ found }: { found: number[] | null }): ReactNode {
  const viewer = useViewer();
  const scroller = useRef<HTMLDivElement>(null);
  const { rows, rowOfDraw, rowOfPass } = useMemo(() => cardRows(viewer.model, found), [viewer, found]);
  const headingOf = useCallback((row: number) => rowOfPass[rows[row]?.pass ?? 0]!, [rows, rowOfPass]);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (rows[index]!.draw === null ? HEADING_PX : CARD_PX),
    getItemKey: useCallback((index: number) => rows[index]!.draw ?? -1 - rows[index]!.pass, [rows]),
    // The heading of the pass at the top stays, however far above its own row is.
    rangeExtractor: useCallback(
      (range: Range) =>
        [...new Set([headingOf(range.startIndex), ...defaultRangeExtractor(range)])].sort((a, b) => a - b),
      [headingOf],
    ),
    scrollPaddingStart: HEADING_PX,
    overscan: 3,
  });
  const items = virtual.getVirtualItems();
  const stuck = headingOf(virtual.range?.startIndex ?? 0);

  useEffect(() => {
    let { chosen } = viewer;
    const reveal = () => {
      const [row, list] = [rowOfDraw[chosen ?? -1] ?? -1, scroller.current!];
      const item = virtual.measurementsCache[row];
      if (!item) return;
      // A step keeps its neighbours in sight, and a jump lands in the middle.
      const margin = Math.min(CARD_PX, (list.clientHeight - HEADING_PX - CARD_PX) / 2);
      const [least, most] = [item.end + margin - list.clientHeight, item.start - HEADING_PX - margin];
      const away = Math.max(least - list.scrollTop, list.scrollTop - most);
      if (away > 3 * CARD_PX) list.scrollTop = (least + most) / 2;
      else if (away > margin || (away > 0 && viewer.peeking?.draw !== chosen && !list.matches(':hover')))
        list.scrollTop = least > list.scrollTop ? least : most;
    };
    reveal();
    // Before the step is rendered, measuring the list forces no layout.
    return viewer.changed.subscribe(() => {
      if (viewer.chosen === chosen || viewer.found !== found) return;
      chosen = viewer.chosen;
      const [list, before] = [scroller.current!, scroller.current!.scrollTop];
      reveal();
      // The browser's own event comes with the next frame, and the new cards would then cost a second layout.
      if (list.scrollTop !== before) list.dispatchEvent(new Event('scroll'));
    });
  }, [found, rowOfDraw, virtual, viewer]);

  return (
    <div ref={scroller} className="card-list" tabIndex={0} role="group" aria-label="Draws by pass">
      <div style={{ height: virtual.getTotalSize() }}>
        {items.map(({ key, index, start, size }) => {
          const { pass, draw } = rows[index]!;
          return (
            <div
              key={key}
              className={index === stuck ? 'card-row stuck' : 'card-row'}
              style={{ height: size, top: index === stuck ? 0 : start }}
            >
              {draw === null ? <PassHeading pass={pass} /> : <Card draw={draw} />}
            </div>
          );
        })}
      </div>
    </div>
  );
}

export function DrawCards(): ReactNode {
  const viewer = useViewer();
  const { model, update } = viewer;
  const search = useViewed((state) => state.search);
  const wholeFrame = useViewed((state) => state.draw === null);
  const field = useRef<HTMLInputElement>(null);
  const { found } = viewer;
  const clear = () => update({ search: '' });

  useActions([
    { group: 'Draws', label: 'Find draws', keys: ['/'], run: () => field.current?.select() },
    { group: 'Draws', label: 'Stop finding', keys: ['Esc'], disabled: !search, run: clear },
    { group: 'Draws', label: 'Show the frame as a whole', keys: ['E'], run: () => update({ draw: null }) },
    { group: 'Draws', label: 'Find the draws with data faults', run: () => update({ search: 'is:fault' }) },
  ]);

  return (
    <section className="capture-cards panel" aria-label="Draws">
      <div className="toolbar">
        <ViewLink
          to={{ draw: null }}
          className="button"
          title="Its numbers, notes and device (E)"
          current={wholeFrame}
        >
          <Icon name="frame" /> Frame
        </ViewLink>
        <Filter
          ref={field}
          label="Find draws"
          placeholder="Find draws  /"
          title={SEARCH_HELP}
          value={search}
          onChange={(text) => update({ search: text }, 'search')}
          onMove={(step) => viewer.step(step > 0 ? 'next' : 'previous')}
          onEnter={(input) => {
            if (!found?.includes(viewer.chosen ?? -1)) viewer.step('first');
            // The arrows then step through what was found.
            input.blur();
          }}
        />
      </div>
      {found && (
        <p className="found-note" role="status">
          <span className="clip">
            <strong>
              {formatCount(found.length)} of {formatCount(model.frame.draws.length)}
            </strong>{' '}
            {found.length > 0 && <span className="muted">Stepping visits only these</span>}
          </span>
          <button className="link" onClick={clear}>
            Show all
          </button>
        </p>
      )}
      {found?.length === 0 ? (
        <p className="note muted">No draw matches. {SEARCH_HELP}.</p>
      ) : (
        <CardList found={found} />
      )}
    </section>
  );
}
