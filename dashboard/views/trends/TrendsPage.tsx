// One metric of the frame or of a pass across builds, with a chart for each branch, scenario and device.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAddress } from '../../client/address';
import { trendsAddress, type TrendsState } from '../../client/compare-address';
import { getTrends, getTrendSubjects, runCommand } from '../../client/compare-api';
import type { Trends } from '../../client/compare-types';
import { sentence } from '../../client/format';
import { passChoices, seriesKey, seriesName, type PassChoice } from '../../client/trend-reading';
import { Pick } from '../compare/parts';
import { useLabels } from '../compare/place';
import { Command, Message, Progress } from '../controls/Message';
import { useActions } from '../shell/actions';
import { useTitle } from '../shell/navigation';
import { TopBar } from '../shell/TopBar';
import { SeriesPanel, updateTrends } from './SeriesPanel';
import './trends.css';

const DEFAULT_METRIC = 'gpu_ms';
const DEFAULT_BUILDS = 200;
const BUILD_COUNTS = [20, 50, DEFAULT_BUILDS, 1000];
const CHARTS_AT_A_TIME = 8;
/** How often to ask again while the server is still summing up recordings. */
const CATCH_UP_POLL_MS = 2000;
const NARROWING = { branch: 'Branch', scenario: 'Scenario', device: 'Device' } as const;

/** Other series have other builds, which the selection and the zoom would not fit. */
const narrow = (change: Partial<TrendsState>) =>
  updateTrends({ ...change, series: null, build: null, zoom: null });

function Charts({ app, state, trends }: { app: string; state: TrendsState; trends: Trends }): ReactNode {
  const [room, setRoom] = useState(CHARTS_AT_A_TIME);
  // The long-lived branches come first, ahead of the many with a build or two.
  const all = trends.series.toSorted((a, b) => b.points.length - a.points.length);
  const active = Math.max(
    0,
    all.findIndex((series) => seriesKey(series) === state.series),
  );
  const shown = all.slice(0, Math.max(room, active + 1));
  const step = (by: number) =>
    updateTrends(
      { series: seriesKey(all.at((active + by) % all.length)!), build: null, zoom: null },
      'series',
    );
  useActions([
    { group: 'Trends', label: 'Go to the chart above', keys: ['↑'], run: () => step(-1) },
    { group: 'Trends', label: 'Go to the chart below', keys: ['↓'], run: () => step(1) },
  ]);
  return (
    <>
      {shown.map((series, index) => (
        <SeriesPanel
          key={seriesKey(series)}
          name={seriesName(series, all)}
          series={series}
          subject={{ app, pass: state.pass, unit: trends.unit }}
          place={index === active ? state : null}
        />
      ))}
      {shown.length < all.length && (
        <button className="button more-series" onClick={() => setRoom(shown.length + CHARTS_AT_A_TIME)}>
          Show more: {all.length - shown.length} left
        </button>
      )}
    </>
  );
}

export default function TrendsPage({ state }: { state: TrendsState }): ReactNode {
  const labels = useLabels(null);
  const apps = labels.data?.app.map(({ value }) => value);
  const app = state.app ?? apps?.[0] ?? null;
  const { pass, branch, scenario, device, builds } = state;
  const query = { app, metric: state.metric ?? DEFAULT_METRIC, pass, branch, scenario, device, builds };
  const subjects = useQuery({
    queryKey: ['trend-subjects', app],
    queryFn: ({ signal }) => getTrendSubjects(app!, signal),
    enabled: app !== null,
    refetchInterval: ({ state }) => state.data?.caught_up === false && CATCH_UP_POLL_MS,
  });
  const trends = useQuery({
    queryKey: ['trends', query],
    queryFn: ({ signal }) => getTrends(query, signal),
    enabled: app !== null,
    placeholderData: keepPreviousData,
    gcTime: 60_000,
    refetchInterval: ({ state }) => state.data?.caught_up === false && CATCH_UP_POLL_MS,
  });
  const error = labels.error ?? trends.error ?? subjects.error;
  const passes = passChoices(subjects.data?.passes ?? [], scenario);
  const offered = passes.filter((one) => one.scenario === null);
  const chosen = offered.find(({ key }) => key === pass) ?? offered.find(({ name }) => name === pass);
  // A pass that the newest builds lack is not on offer, but a link may still name it.
  const passName = chosen?.name ?? (trends.isPlaceholderData ? null : trends.data?.pass?.name) ?? pass;
  const metricsOf = (key: string | null) =>
    subjects.data?.metrics.filter((one) => (key === null ? one.of_frame : one.of_pass)) ?? [];
  const metrics = metricsOf(pass);
  const title = `${passName ?? 'Whole frame'}: ${metrics.find(({ id }) => id === query.metric)?.name ?? query.metric}`;
  // The app goes into the link with the first choice, so that the link outlives the app being the newest.
  const choosePass = (choice?: PassChoice) => {
    const key = choice?.key ?? null;
    const kept = metricsOf(key).some(({ id }) => id === state.metric);
    updateTrends({
      app,
      pass: key,
      scenario: choice?.scenario ?? scenario,
      metric: kept ? state.metric : null,
    });
  };
  const stepPass = (by: number) => {
    const ring = [undefined, ...passes];
    choosePass(ring.at((ring.indexOf(chosen) + by) % ring.length));
  };
  useTitle(app === null ? 'Trends' : `${title} · ${app}`);
  useActions([
    { group: 'Trends', label: 'Show the previous pass', keys: ['['], run: () => stepPass(-1) },
    { group: 'Trends', label: 'Show the next pass', keys: [']'], run: () => stepPass(1) },
  ]);

  const measured = trends.data?.series.some(({ points }) => points.some(({ value }) => value !== null));
  const unrecorded =
    (apps && app === null) || (subjects.data?.series.length === 0 && subjects.data.caught_up);
  return (
    <>
      <TopBar />
      <main className="panel trends">
        {app !== null && (
          <section className="toolbar question" aria-label="What is shown">
            <Pick
              label="App"
              value={app}
              options={apps ?? []}
              onChange={(next) => updateTrends(trendsAddress({ app: next }).state)}
            />
            <Pick
              label="Pass"
              none="Whole frame"
              value={pass && String(chosen ? passes.indexOf(chosen) : -1)}
              options={[
                ...passes.map(({ name }, index) => ({ value: String(index), text: name })),
                passName !== null && !chosen ? { value: '-1', text: passName } : null,
              ]}
              onChange={(index) => choosePass(passes[Number(index ?? -1)])}
            />
            <Pick
              label="Metric"
              value={query.metric}
              options={metrics.map(({ id, name }) => ({ value: id, text: name }))}
              onChange={(metric) => updateTrends({ app, metric })}
            />
            {(Object.keys(NARROWING) as (keyof typeof NARROWING)[]).map((label) => (
              <Pick
                key={label}
                label={NARROWING[label]}
                none="All"
                value={state[label]}
                options={subjects.data?.series.map((series) => series[label]) ?? []}
                onChange={(value) => narrow({ app, [label]: value })}
              />
            ))}
            <Pick
              label="Newest builds"
              value={String(builds ?? DEFAULT_BUILDS)}
              options={BUILD_COUNTS.map(String)}
              onChange={(count) => narrow({ app, builds: Number(count) })}
            />
          </section>
        )}
        {trends.data?.caught_up === false && (
          <p className="scope-notice">
            The server is still summing up recordings, so some builds are yet to come.
          </p>
        )}
        {trends.data?.more_series && (
          <p className="scope-notice">
            There are more series than these. Choose a branch, scenario or device to see them.
          </p>
        )}
        {(labels.isPending || trends.isFetching) && <Progress label="Loading the trends" />}
        {unrecorded ? (
          <Message title={app === null ? 'No builds yet' : `No builds of ${app} yet`}>
            <p>
              A trend follows the frame and each pass from build to build. Record each build with its name:
            </p>
            <Command
              text={runCommand({ app: app ?? undefined, build: 'NAME' }, ['--frames', 300, '--repeat', 3])}
            />
          </Message>
        ) : error ? (
          <Message title="This trend could not be shown">
            <p role="alert">{sentence(error.message)}</p>
          </Message>
        ) : measured === false ? (
          <Message title={`Nothing was measured for ${title}`}>
            <Link href={formatAddress(trendsAddress({ app, metric: 'frame_ms' }))}>
              See the frame time of every build
            </Link>
          </Message>
        ) : (
          app !== null &&
          trends.data && (
            <div
              className={trends.isPlaceholderData ? 'charts outdated' : 'charts'}
              aria-busy={trends.isPlaceholderData}
            >
              <header className="toolbar">
                <h1>{title}</h1>
                <span className="spacer" />
                <ul className="legend" aria-label="Key">
                  <li>
                    <i className="trend-mark build" /> Build
                  </li>
                  <li>
                    <i className="trend-mark run" /> Run
                  </li>
                  <li>
                    <span className="error">▲</span> Step
                  </li>
                  <li>
                    <i className="trend-mark break" /> Break
                  </li>
                  <li>
                    <i className="trend-mark unknown" /> Unknown
                  </li>
                </ul>
              </header>
              <Charts app={app} state={state} trends={trends.data} />
            </div>
          )
        )}
      </main>
    </>
  );
}
