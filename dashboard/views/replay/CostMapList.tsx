// A draw's cost maps side by side: this GPU's, which can be saved, and those that are saved with the capture.
import { useMutation, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { get, send } from '../../client/api';
import type { CostMap, SavedCostMap } from '../../client/cost-types';
import { formatDate, formatPercent, sentence } from '../../client/format';
import { NO_EDITS } from '../../replay/edits';
import { useDenial } from '../access/session';
import { useViewer } from '../capture/viewer';
import { IconButton } from '../controls/Icon';
import { Prompt } from '../controls/Prompt';
import type { Measuring } from './cost-measuring';
import { CostOverlay } from './cost-overlay';
import { formatNs } from './describe';
import { useReplay } from './queries';

/** A map that a phone saves shows on the laptop beside it this soon. */
const REFRESH_MS = 5000;
const THUMBNAIL = { width: 112, height: 72 };

const routeOf = (capture: string) => `captures/${capture}/cost-maps`;
const savedAlready = new WeakMap<CostMap, string>();

export function useSavedMaps(step: number, enabled: boolean): UseQueryResult<SavedCostMap[]> {
  const { id } = useViewer().model;
  return useQuery({
    queryKey: ['cost-maps', id, step],
    queryFn: ({ signal }) => get<SavedCostMap[]>(routeOf(id), { step }, signal),
    refetchInterval: REFRESH_MS,
    enabled,
  });
}

function useRefreshMaps(): () => Promise<void> {
  const client = useQueryClient();
  return () => client.invalidateQueries({ queryKey: ['cost-maps'] });
}

function Thumbnail({ map }: { map: CostMap | null }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const overlay = useMemo(() => map && new CostOverlay(map), [map]);
  useEffect(() => {
    const context = canvas.current!.getContext('2d')!;
    context.clearRect(0, 0, THUMBNAIL.width, THUMBNAIL.height);
    if (!overlay) return;
    const { size } = overlay.grid;
    const scale = Math.min(THUMBNAIL.width / size.width, THUMBNAIL.height / size.height);
    const [width, height] = [size.width * scale, size.height * scale];
    overlay.paintTiles(
      context,
      { width, height },
      (THUMBNAIL.width - width) / 2,
      (THUMBNAIL.height - height) / 2,
    );
  }, [overlay]);
  return <canvas ref={canvas} {...THUMBNAIL} />;
}

interface RowProps {
  map: CostMap | null;
  gpu: string;
  about: string;
  chosen: boolean;
  onChoose(): void;
  children?: ReactNode;
}

function Row({ map, gpu, about, chosen, onChoose, children }: RowProps): ReactNode {
  return (
    <li>
      <button className="cost-choice" aria-pressed={chosen} title={`${gpu}\n${about}`} onClick={onChoose}>
        <Thumbnail map={map} />
        <span className="clip">{gpu}</span>
        <span className="clip muted">
          {map?.draw_ns != null && <b>{formatNs(map.draw_ns)} </b>}
          {about}
        </span>
      </button>
      {children}
    </li>
  );
}

export function SaveButton({ map, saved }: { map: CostMap; saved: SavedCostMap[] }): ReactNode {
  const { model } = useViewer();
  const edited = useReplay().edits !== NO_EDITS;
  const [denial, refresh] = [useDenial('write'), useRefreshMaps()];
  const { mutate, isPending, error, variables } = useMutation({
    async mutationFn(sent: CostMap) {
      savedAlready.set(sent, (await send<SavedCostMap>('POST', routeOf(model.id), sent)).id);
      await refresh();
    },
  });
  const done = saved.some(({ id }) => id === savedAlready.get(map));
  if (done) return <b>Saved with the capture</b>;
  if (edited || denial)
    return (
      <span className="muted">
        {edited ? 'A map of your edits' : 'It'} cannot be saved. {!edited && denial}
      </span>
    );
  return (
    <span>
      <button className="link" disabled={isPending} onClick={() => mutate(map)}>
        Save with the capture
      </button>
      {error && variables === map && (
        <span className="error" role="alert">
          {' '}
          It was not saved. {sentence(error.message)}
        </span>
      )}
    </span>
  );
}

interface ListProps {
  measuring: Measuring;
  saved: SavedCostMap[];
  chosen: SavedCostMap | undefined;
}

export function CostMapList({ measuring, saved, chosen }: ListProps): ReactNode {
  const { model, update } = useViewer();
  const { ready } = useReplay();
  const refresh = useRefreshMaps();
  const [deleting, setDeleting] = useState<SavedCostMap | null>(null);
  const { map, done, finished, failure } = measuring;
  const state = chosen ? 'choose it to measure' : !ready || failure ? 'not measured' : formatPercent(done);
  return (
    <>
      <ul className="cost-maps" aria-label="Cost maps of this draw">
        <Row
          map={map}
          gpu={ready?.session.gpu ?? 'This browser’s GPU'}
          about={finished ? 'This GPU' : `This GPU: ${state}`}
          chosen={!chosen}
          onChoose={() => update({ costMap: null })}
        />
        {saved.map((one) => (
          <Row
            key={one.id}
            map={one}
            gpu={one.gpu}
            about={`${one.by}, ${formatDate(one.at)}`}
            chosen={one === chosen}
            onChoose={() => update({ costMap: one.id })}
          >
            {one.mine && <IconButton icon="trash" label="Delete the map" onClick={() => setDeleting(one)} />}
          </Row>
        ))}
      </ul>
      {deleting && (
        <Prompt
          title="Delete this cost map?"
          verb="Delete for good"
          final
          onConfirm={() => send('DELETE', `${routeOf(model.id)}/${deleting.id}`).then(refresh)}
          onClose={() => setDeleting(null)}
        >
          <p className="clip">{deleting.gpu}</p>
        </Prompt>
      )}
    </>
  );
}
