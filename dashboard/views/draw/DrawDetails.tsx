// The chosen draw's details, in tabs.
import { lazy, memo, Suspense, useDeferredValue, type KeyboardEvent, type ReactNode } from 'react';
import type { CaptureDraw } from '../../client/capture-types';
import { drawOnView } from '../../client/capture-steps';
import { useViewed, useViewer } from '../capture/viewer';
import { Progress } from '../controls/Message';
import { GeometryTab } from '../geometry/GeometryTab';
import { VerticesTab } from '../geometry/VerticesTab';
import { useActions } from '../shell/actions';
import { CallTab } from './CallTab';
import { InputsTab } from './InputsTab';
import type { TabProps } from './parts';
import { DETAIL_TABS, parseDetail, toTab, type DetailTab } from './place';
import { StateTab } from './StateTab';
import { UniformsTab } from './UniformsTab';
import './draw.css';

const ShadersTab = lazy(async () => ({ default: (await import('./ShadersTab')).ShadersTab }));

const always = () => true;
const runsShaders = ({ kind }: CaptureDraw) => kind === 'Draw' || kind === 'Dispatch';
const hasVertices = ({ kind }: CaptureDraw) => kind === 'Draw';

const TABS: Record<
  DetailTab,
  [title: string, key: string, View: (props: TabProps) => ReactNode, applies: (draw: CaptureDraw) => boolean]
> = {
  call: ['Call', '4', CallTab, always],
  state: ['State', '5', StateTab, (draw) => hasVertices(draw) || draw.state.length > 0],
  uniforms: ['Uniforms', '6', UniformsTab, runsShaders],
  inputs: ['Inputs', '7', InputsTab, runsShaders],
  shaders: ['Shaders', '8', ShadersTab, runsShaders],
  geometry: ['Geometry', '9', GeometryTab, hasVertices],
  vertices: ['Vertices', '0', VerticesTab, hasVertices],
};

const Tab = memo(function Tab({ tab, ...props }: TabProps & { tab: DetailTab }): ReactNode {
  const View = TABS[tab][2];
  return <View {...props} />;
});

export function DrawDetails(): ReactNode {
  const { model, update } = useViewer();
  // While a key is held, the picture and the playhead come first.
  const draw = useDeferredValue(useViewed((state) => drawOnView(model, state)));
  const wanted = parseDetail(useViewed((state) => state.detail));
  const step = model.frame.draws[draw];
  const offered = DETAIL_TABS.filter((name) => step && TABS[name][3](step));
  // The URL keeps a tab that this step lacks, so that stepping past a clear returns to it.
  const tab = offered.includes(wanted.tab) ? wanted.tab : 'call';
  const show = (name: DetailTab) => name !== wanted.tab && update(toTab(name));

  useActions(
    DETAIL_TABS.map((name) => ({
      group: 'Draw',
      label: `Show the draw’s ${name}`,
      keys: [TABS[name][1]],
      disabled: !offered.includes(name),
      run: () => show(name),
    })),
  );
  const switchByKey = (event: KeyboardEvent) => {
    if (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') return;
    event.preventDefault();
    const next = offered.at((offered.indexOf(tab) + (event.key === 'ArrowLeft' ? -1 : 1)) % offered.length)!;
    show(next);
    document.getElementById(`draw-tab-${next}`)?.focus();
  };
  if (!step) return null;

  return (
    <section className="draw-details panel" aria-label="Draw details">
      <div className="tabs">
        <div role="tablist" aria-label="Draw details" onKeyDown={switchByKey}>
          {DETAIL_TABS.map((name) => (
            <button
              key={name}
              id={`draw-tab-${name}`}
              role="tab"
              title={`${TABS[name][0]} (${TABS[name][1]})`}
              aria-selected={name === tab}
              aria-controls="draw-tab"
              disabled={!offered.includes(name)}
              tabIndex={name === tab ? 0 : -1}
              onClick={() => show(name)}
            >
              {TABS[name][0]}
            </button>
          ))}
        </div>
      </div>
      <div key={tab} id="draw-tab" className="draw-tab" role="tabpanel" aria-labelledby={`draw-tab-${tab}`}>
        <Suspense fallback={<Progress label="Loading" />}>
          <Tab tab={tab} draw={draw} setting={tab === wanted.tab ? wanted.setting : ''} />
        </Suspense>
      </div>
    </section>
  );
}
