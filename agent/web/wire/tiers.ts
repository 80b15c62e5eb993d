// Facts become the three tiers here, with the definitions that their segment still lacks. A row's
// values are in the order of its table's columns in schema/facts.fbs, which says what each means.
import { Row } from '../core/draw-list';
import type { Definitions, Facts, MarkKind, NameId, PassFact, TargetId } from '../core/facts';
import { type Columns, Scalar } from './table';
import { tableWriter } from './table-writer';
import * as wire from './tables.generated';

/** Nanoseconds since the recording's time 0, from a time of `performance.now()`. */
export type Clock = (time: number) => number;

/**
 * Gives the frame, pass and draw tiers in turn to `take`, which must not keep them, and leaves out
 * one that has nothing to say. A new `epoch`, which only rises, forgets what has been defined.
 */
export type TierWriter = (
  facts: Facts,
  epoch: number,
  last: boolean | undefined,
  take: (bytes: Uint8Array, tier: number) => void,
) => void;

/** Turns rows into columns, packing lists and taking differences where the schema says so. */
function columns<Fact, Cells extends unknown[] | []>(
  table: Columns<Cells>,
  facts: readonly Fact[],
  rowOf: (fact: Fact) => NoInfer<Cells>,
): unknown[][] | undefined {
  const rows = facts.map(rowOf);
  return (
    rows[0] &&
    table.map(([type], slot) => {
      const column: unknown[] = [];
      let above = 0;
      for (const row of rows) {
        const cell = row[slot] as number | unknown[];
        if (typeof cell === 'object') column.push(...cell);
        else column.push(cell - above);
        if ((type as number) & Scalar.Delta) above = cell as number;
      }
      return column;
    })
  );
}

/** The only numbers in the agent's own marks are sizes. */
const typed = (value: unknown, kind: MarkKind): wire.Parameter =>
  typeof value === 'boolean'
    ? { type: wire.ParameterType.Flag, integer: +value }
    : typeof value !== 'number'
      ? { type: wire.ParameterType.Text, text: `${value}` }
      : Number.isSafeInteger(value)
        ? { type: kind ? wire.ParameterType.Bytes : wire.ParameterType.Integer, integer: value }
        : { type: wire.ParameterType.Real, real: value };

export function drawRows(pass: PassFact): number {
  return (pass.draws?.length ?? 0) / Row.Size;
}

export function tierWriter(definitions: Definitions, clock: Clock): TierWriter {
  const write = tableWriter();
  /** By name, the highest `stamp` under which it was defined. */
  const stamps: number[] = [];
  /** Higher for a later epoch, and for a coarser tier, whose definitions serve the finer ones. */
  let stamp = 0;
  /** The targets, streams, timer statuses and properties that this segment has had. */
  const sent = new Map<number | string, unknown>();
  let names: wire.Name[];
  let targets: wire.Target[];
  /** The draws' columns, which are too large to allocate for each batch. */
  let cells = new Uint32Array(0);
  let reads = cells;

  const isNews = (key: number | string, value: unknown) => sent.get(key) !== value && sent.set(key, value);
  const timed = <Fact extends { time: number }>(fact: Fact) => ({ ...fact, time: clock(fact.time) });

  const useName = (id: NameId): NameId => {
    if (stamps[id] < stamp) {
      stamps[id] = stamp;
      names.push({ id, text: definitions.names[id], code: definitions.codes.get(id) });
    }
    return id;
  };

  const useTarget = (id: TargetId) => {
    const target = definitions.targets.get(id);
    if (target && isNews(id, target)) targets.push({ ...target, id });
  };

  /** Starts a tier. The lists fill as its columns are made. */
  const newDefinitions = (): wire.Definitions => {
    stamp--;
    return { names: (names = []), targets: (targets = []) };
  };

  const frameTier = (facts: Facts, last?: boolean): wire.FrameTier => {
    const streams = definitions.streams
      .filter((stream) => isNews(`s${stream.id}`, stream.name + stream.renderer) || last)
      .map((stream) => ({ ...stream, frames: last ? stream.frames : 0 }));
    const tallied: Facts['presents'] = [];
    return {
      definitions: newDefinitions(),
      streams,
      contexts: streams,
      properties: [...definitions.properties].flatMap(([key, value]) =>
        isNews(`p${key}`, value) ? { key, value } : [],
      ),
      presents: columns(wire.Presents, facts.presents, (fact) => [
        fact.context,
        fact.context,
        fact.number,
        clock(fact.end),
        clock(fact.end) - clock(fact.frameBegin),
        [],
        clock(fact.end) - clock(fact.cpuBegin),
        fact.nextPass,
        fact.passes,
        fact.tallies ? wire.Detail.Full : wire.Detail.TimesOnly,
        fact.tallies ? tallied.push(fact) : 0,
        +fact.captured,
        [],
        [],
      ]),
      tallies: columns(wire.Tallies, tallied, (fact) => {
        // A number holds the 53 bits that there are so far.
        let known = 0;
        const values = [...fact.tallies!].filter(
          (value, bit) => value >= 0 && value < Infinity && (known += 2 ** bit),
        );
        return [fact.context, clock(fact.end), known, values];
      }),
      timer_statuses: definitions.streams.flatMap(({ id, timer }) =>
        timer && isNews(`t${id}`, timer)
          ? timed({ ...timer, context: id, passes_left: timer.passesLeft })
          : [],
      ),
      presentations: definitions.streams.flatMap(({ id, presentation }) =>
        presentation && isNews(`h${id}`, presentation) ? timed({ ...presentation, stream: id }) : [],
      ),
      vsyncs: columns(wire.Vsyncs, facts.vsyncs, (fact) => [fact.stream, clock(fact.time), []]),
      submits: columns(wire.Submits, facts.submits, (fact) => [
        fact.context,
        clock(fact.time),
        fact.number,
        fact.nextPass,
        fact.passes,
        [],
        [],
        useName(fact.label),
        [],
        [],
      ]),
      budgets: columns(wire.Budgets, facts.budgets, (fact) => [
        useName(fact.name),
        clock(fact.time),
        fact.unit,
        fact.asked,
        fact.ceiling,
        fact.dropped,
      ]),
      counters: columns(wire.Counters, facts.counters, (fact) => [
        useName(fact.name),
        clock(fact.time),
        fact.value,
      ]),
      events: facts.events.map(timed),
      losses: facts.losses.map(timed),
      timings: columns(wire.Timings, facts.timings, (fact) => [
        fact.context,
        fact.pass,
        fact.method,
        fact.reading,
        Math.round(fact.gpuBeginNs) || 0,
        fact.durationNs,
      ]),
    };
  };

  const passTier = (facts: Facts): wire.PassTier => ({
    definitions: newDefinitions(),
    passes: columns(wire.Passes, facts.passes, (fact) => {
      const attachments = fact.attachments.slice(0, 255);
      const passReads = fact.reads.slice(0, 32767);
      const groups = (fact.groups ?? []).slice(0, 255);
      for (const { target } of attachments) useTarget(target);
      passReads.forEach(useTarget);
      return [
        fact.context,
        fact.number,
        fact.kind,
        fact.flags,
        useName(fact.label ?? 0),
        [],
        clock(fact.begin),
        clock(fact.end) - clock(fact.begin),
        fact.drawCount,
        fact.unknownDraws,
        fact.clears,
        fact.dispatches,
        fact.vertices,
        drawRows(fact),
        attachments.length,
        attachments,
        passReads.length,
        passReads,
        groups.length,
        groups.map(useName),
        attachments,
      ];
    }),
    spans: columns(wire.Spans, facts.spans, (fact) => [
      fact.context,
      useName(fact.name),
      clock(fact.begin),
      clock(fact.end) - clock(fact.begin),
      fact.depth,
      fact.kind,
      [],
    ]),
    marks: facts.marks.map((fact) => ({
      ...timed(fact),
      name: useName(fact.name),
      parameters: fact.parameters.map(([key, value]) => ({ key: useName(key), ...typed(value, fact.kind) })),
    })),
    deletions: facts.deletions.map((fact) => ({ ...fact, next_pass: fact.nextPass })),
  });

  /** What draws read is among their passes' reads, so the pass tier has defined it. */
  const drawColumns = (passes: PassFact[], rows: number): ArrayLike<number>[] => {
    if (cells.length < 5 * rows) cells = new Uint32Array(10 * rows);
    const [kind, mode, flags, readCount] = [0, 1, 2, 3].map(
      (at) => new Uint8Array(cells.buffer, at * rows, rows),
    );
    const [label, program, vertices, instances] = [1, 2, 3, 4].map(
      (at) => new Uint32Array(cells.buffer, 4 * at * rows, rows),
    );
    let row = 0;
    let read = 0;
    for (const { words, length, readSets } of passes.flatMap((pass) => pass.draws ?? [])) {
      for (let at = 0; at < length; at += Row.Size) {
        const set = readSets[words[at + Row.Reads]];
        const count = Math.min(set.length, 255);
        kind[row] = words[at];
        mode[row] = words[at] >> 8;
        flags[row] = words[at] >> 16;
        label[row] = useName(words[at + Row.Label]);
        program[row] = useName(words[at + Row.Program]);
        vertices[row] = words[at + Row.Vertices];
        instances[row] = words[at + Row.Instances];
        readCount[row++] = count;
        if (read + count > reads.length) {
          const old = reads;
          (reads = new Uint32Array(2 * read + 256)).set(old);
        }
        for (let index = 0; index < count; index++) reads[read++] = set[index];
      }
    }
    return [kind, mode, flags, label, program, vertices, instances, readCount, reads.subarray(0, read)];
  };

  return (facts, epoch, last, take) => {
    const { passes } = facts;
    const rows = passes.reduce((sum, pass) => sum + drawRows(pass), 0);
    if (stamp >> 2 < epoch) sent.clear();
    // Id 0 is no name, and needs no definition.
    stamps[0] = stamp = 4 * epoch + 3;
    while (stamps.length < definitions.names.length) stamps.push(0);
    take(write(wire.FrameTier, frameTier(facts, last)), 0);
    if (passes[0] || facts.spans[0] || facts.marks[0] || facts.deletions[0])
      take(write(wire.PassTier, passTier(facts)), 1);
    if (rows)
      take(write(wire.DrawTier, { definitions: newDefinitions(), draws: drawColumns(passes, rows) }), 2);
  };
}
