// The draw path: draws, clears, binds and uniforms, and what each draw reads.
//
// A draw reads the textures that its program's active samplers point at. Asking GL for a sampler's
// unit waits for the GPU process, so units are followed, and asked for only after calls were missed.
/* eslint-disable prefer-rest-params -- a wrapper passes on exactly what it was given, with no array */
import { guarded } from '../core/console';
import { DrawFlags, DrawKind, MarkKind, Mode, Tally } from '../core/facts';
import { GL } from './constants';
import { nameOf } from './formats';
import { Wrapping, type Values } from './hooks';
import type { Passes } from './passes';
import { Stale, type Followed, type ReadSet, type Sampler, type State } from './state';
import { Kind } from './tracked';

/** By GL's values. */
const MODES = [
  Mode.Points,
  Mode.Lines,
  Mode.LineLoop,
  Mode.LineStrip,
  Mode.Triangles,
  Mode.TriangleStrip,
  Mode.TriangleFan,
];

/** Calls that are only counted. */
const COUNTED: [RegExp, Tally][] = [
  [/^uniform/, Tally.UniformCalls],
  [/^bindBuffer/, Tally.BufferBinds],
  [/^bindSampler/, Tally.SamplerBinds],
  [/^vertexAttribI?P|ableVertex/, Tally.AttributeSetups],
  [
    /^(enable|disable|blend|cull|front|depth|stencil|polygon|line|sampleC|clip|provok)/,
    Tally.FixedFunctionChanges,
  ],
];

/** Where a location's integers go. */
interface Place {
  program: Followed | undefined;
  values: number[];
  at: number;
  /** For a location that is older than the agent: how many more changes may show it to be a sampler's. */
  doubts: number;
}

let programsNamed = 0;

/** Returns what to call when calls may have been missed, so that the bindings are read again. */
export function followDraws(state: State, { render, begun }: Passes): () => void {
  const { raw, on, resource } = state;
  const wrap: State['wrap'] = (names, make) => state.wrap(names, make, Wrapping.Full);
  const places = new WeakMap<object, Place>();
  const nothing: ReadSet = { ids: [] };
  /** At `8 * unit + (target & 7)`, since GL's four targets differ there. Undefined until it is known. */
  let textures: (Followed | null | undefined)[] = [];
  let unitCount = 0;
  let activeUnit = 0;
  let program: Followed | undefined;
  let programName = 0;
  /** Followed only once some vertex array has a name. Undefined until it is known. */
  let vertexArray: Followed | null | undefined;
  let vertexArrayName = 0;
  /** Counts the spells in which every call was seen. */
  let spell = 0;

  const sourcesOf = (object: WebGLProgram): string[] => {
    const sources: string[] = [];
    for (const shader of raw.getAttachedShaders(object) ?? []) {
      const type = resource(shader, Kind.Shader).type || raw.getShaderParameter(shader, GL.SHADER_TYPE);
      sources[GL.VERTEX_SHADER - type] = raw.getShaderSource(shader)!;
    }
    return sources;
  };

  const integersOf = (owner: Followed, name: string): number[] => {
    const integers = (owner.integers ??= new Map());
    const base = name.replace(/\[\d+]$/, '');
    return integers.get(base) ?? integers.set(base, []).get(base);
  };

  /** Asks GL where the current program's samplers point, and returns the first that has moved. */
  const askUnits = (object: WebGLProgram): Place | undefined => {
    let moved: Place | undefined;
    // A deleted program can still be in use, but asking about it is an error.
    const samplers = raw.getProgramParameter(object, GL.DELETE_STATUS) ? [] : program!.samplers!;
    for (const { name, size, units } of samplers) {
      for (let at = 0; at < size; at++) {
        const unit = raw.getUniform(object, raw.getUniformLocation(object, name.replace(/0]$/, `${at}]`))!);
        if (unit !== (units[at] ?? 0)) moved ??= { program, values: units, at, doubts: 0 };
        units[at] = unit;
      }
    }
    program!.spell = spell;
    return moved;
  };

  /** The current program, unless the page's last `useProgram` was refused. */
  const current = (): WebGLProgram | null => {
    const object = raw.getParameter(GL.CURRENT_PROGRAM);
    program = object ? resource(object, Kind.Program) : undefined;
    return object;
  };

  const inspectProgram = guarded(() => {
    const object = current();
    if (!object || !program) return;
    if (!program.samplers) {
      const samplers: Sampler[] = (program.samplers = []);
      const count =
        raw.getProgramParameter(object, GL.LINK_STATUS) &&
        raw.getProgramParameter(object, GL.ACTIVE_UNIFORMS);
      for (let index = 0; index < count; index++) {
        const { name, size, type } = raw.getActiveUniform(object, index)!;
        const shape = /SAMPLER(_CUBE|_.D(_ARRAY)?)/.exec(nameOf(raw, type))?.[1];
        const target = raw[`TEXTURE${shape}` as 'TEXTURE_2D'] ?? GL.TEXTURE_CUBE_MAP;
        if (shape) samplers.push({ name, size, target, units: integersOf(program, name) });
      }
      if (!program.sources.length) program.sources = sourcesOf(object);
    }
    if (program.spell !== spell) askUnits(object);
    program.nameId = state.context!.name(program.label || `program ${(program.serial ??= ++programsNamed)}`);
    if (program.sources.length) state.context!.program(program.nameId, program.sources.join());
  });

  const askTexture = (unit: number, target: number): Followed | null => {
    const active = raw.getParameter(GL.ACTIVE_TEXTURE);
    raw.activeTexture(GL.TEXTURE0 + unit);
    const texture = state.bound(target, Kind.Texture) ?? null;
    raw.activeTexture(active);
    if (texture) texture.type = target;
    return texture;
  };

  const withTexture = (reads: ReadSet, texture: Followed): ReadSet => {
    const id = texture.id || state.targetOf(texture);
    if (!id) return reads;
    const alone = (texture.alone ??= { ids: [id] });
    if (reads === nothing) return alone;
    let next = (reads.next ??= new WeakMap()).get(alone);
    if (!next) reads.next.set(alone, (next = reads.ids.includes(id) ? reads : { ids: [...reads.ids, id] }));
    return next;
  };

  const askVertexArray = (): Followed | null => {
    const hasArrays = state.isWebgl2 || state.extensions.has('oes_vertex_array_object');
    const object = hasArrays && raw.getParameter(GL.VERTEX_ARRAY_BINDING);
    return object ? resource(object, Kind.Other) : null;
  };

  const nameVertexArray = (): void => {
    if (vertexArray === undefined || vertexArray?.deleted) vertexArray = askVertexArray();
    vertexArrayName = vertexArray ? (vertexArray.nameId ||= state.context!.name(vertexArray.label)) : 0;
  };

  const catchUp = (): void => {
    if (state.stale & Stale.Pass) render();
    const { draws } = state;
    if (!draws) return;
    if (program && !(program.nameId && program.spell === spell)) inspectProgram();
    state.traffic?.draw(program?.sources[1]);
    let reads = nothing;
    if (program?.samplers) {
      for (const { target, size, units } of program.samplers) {
        for (let at = 0; at < size; at++) {
          const unit = units[at] ?? 0;
          const slot = 8 * unit + (target & 7);
          let texture = textures[slot];
          if (texture === undefined && unit >= 0 && unit < unitCount)
            texture = textures[slot] = askTexture(unit, target);
          if (texture) reads = withTexture(reads, texture);
        }
      }
    }
    draws.setReads(reads.ids);
    programName = program ? program.nameId : 0;
    if (state.hasNamedArrays) nameVertexArray();
    state.stale &= Stale.Pass;
  };

  const add = (flags: number, mode: number, vertices: number, instances: number): void =>
    state.draws?.add(
      (flags << 16) | (MODES[mode] << 8),
      state.context!.drawLabel || vertexArrayName,
      programName,
      vertices > 0 ? vertices : 0,
      instances > 0 ? instances : 0,
    );

  const flagsOf = (name: string): number =>
    +/Elements/.test(name) * DrawFlags.Indexed + +/Instanced/.test(name) * DrawFlags.Instanced;

  const wrapDraws: State['wrap'] = (names, make) => state.wrap(names, make, Wrapping.Draws);

  wrapDraws(/^draw(Arr|Ele|Ran)/, (original, name) => {
    const flags = flagsOf(name);
    const ranged = /Range/.test(name);
    const indexed = !!(flags & DrawFlags.Indexed);
    const instanced = !!(flags & DrawFlags.Instanced);
    return function (mode, second, third, fourth, fifth) {
      if (state.stale) catchUp();
      original.apply(this, arguments as unknown as Values);
      add(
        flags,
        mode,
        ranged ? fourth : indexed ? second : third,
        instanced ? (indexed ? fifth : fourth) : 1,
      );
    };
  });

  /** One draw, with the vertices of every instance of every part. */
  const addParts = guarded((flags: number, values: Values) => {
    const indexed = flags & DrawFlags.Indexed;
    const mode = values[0];
    // Each list is followed by its offset.
    const counts = indexed ? 1 : 3;
    const instances = flags & DrawFlags.Instanced && 5 + indexed;
    const shared = mode === GL.LINE_STRIP ? 1 : mode > GL.TRIANGLES ? 2 : 0;
    let vertices = 0;
    let joins = 0;
    for (let part = Math.min(values.at(-1), values[counts].length - values[counts + 1]); part-- > 0;) {
      const count = values[counts][values[counts + 1] + part];
      const times = instances ? values[instances][values[instances + 1] + part] : 1;
      vertices += count * times;
      joins += Math.min(count, shared) * times;
    }
    if (state.draws && joins > shared) state.draws.joins += joins - shared;
    add(flags, mode, vertices, 1);
  });

  wrapDraws(/^multiDraw/, (original, name) => {
    const flags = flagsOf(name) | DrawFlags.Multi;
    return function (...values) {
      if (state.stale) catchUp();
      original.apply(this, values);
      addParts(flags, values);
    };
  });

  on(
    /^clear($|Buffer)/,
    (values, call) => {
      state.draws?.add(DrawKind.Clear, 0, 0, 0, 0);
      state.traffic?.clear(values, call);
    },
    () => {
      state.announced = true;
      if (state.stale & Stale.Pass) render();
    },
  );

  wrap(
    /^activeTexture/,
    (original) =>
      function (name) {
        original.apply(this, arguments as unknown as Values);
        const unit = name - GL.TEXTURE0;
        if (unit >= 0 && unit < unitCount) activeUnit = unit;
      },
  );

  wrap(
    /^bindTexture/,
    (original) =>
      function (target, object) {
        original.apply(this, arguments as unknown as Values);
        state.tallies[Tally.TextureBinds]++;
        const known =
          target === GL.TEXTURE_2D ||
          target === GL.TEXTURE_CUBE_MAP ||
          target === GL.TEXTURE_3D ||
          target === GL.TEXTURE_2D_ARRAY;
        const texture = object ? resource(object, Kind.Texture) : null;
        if (!known || (texture && (texture.deleted || (texture.type ||= target) !== target))) return;
        textures[8 * activeUnit + (target & 7)] = texture;
        state.stale |= Stale.Reads;
      },
  );

  wrap(
    /^bindVertexArray/,
    (original) =>
      function (object) {
        original.apply(this, arguments as unknown as Values);
        state.tallies[Tally.VertexArrayBinds]++;
        if (!state.hasNamedArrays) return;
        vertexArray = object ? resource(object, Kind.Other) : null;
        state.stale |= Stale.Reads;
      },
  );

  wrap(
    /^useProgram/,
    (original) =>
      function (object) {
        original.apply(this, arguments as unknown as Values);
        const used = object ? resource(object, Kind.Program) : undefined;
        if (used === program || used?.deleted) return;
        state.tallies[Tally.ProgramSwitches]++;
        program = used;
        state.stale |= Stale.Reads;
      },
  );

  const doubt = guarded((location: object, place: Place) => {
    const object = current();
    // Units that are not known yet will be asked for anyway.
    if (!object || !program!.samplers || program!.spell !== spell) return;
    place.doubts--;
    places.set(location, askUnits(object) ?? place);
  });

  const placeOf = (location: object): Place =>
    places.get(location) ?? places.set(location, { program, values: [], at: 0, doubts: 2 }).get(location)!;

  const setInteger = (place: Place, index: number, value: number): boolean => {
    if (place.program !== program || place.values[place.at + index] === value) return false;
    place.values[place.at + index] = value;
    state.stale |= Stale.Reads;
    return true;
  };

  wrap(/^uniform1i/, (original, name) => {
    const several = name.endsWith('v');
    return function (location, data, offset = 0, length = 0) {
      original.apply(this, arguments as unknown as Values);
      state.tallies[Tally.UniformCalls]++;
      if (!location) return;
      const place = placeOf(location);
      let changed = !several && setInteger(place, 0, data | 0);
      for (let index = several ? Math.min(length || Infinity, data.length - offset) : 0; index-- > 0;) {
        changed = setInteger(place, index, data[offset + index] | 0) || changed;
      }
      if (changed && place.doubts) doubt(location, place);
    };
  });

  // It is followed even while detail is off: a capture that asked for divisors would wait for the GPU process.
  state.wrap(
    /^vertexAttribD/,
    (original) =>
      function (index, divisor) {
        original.apply(this, arguments as unknown as Values);
        state.tallies[Tally.AttributeSetups]++;
        const array = askVertexArray();
        if (array) array.parameters[index] = divisor;
      },
  );

  for (const [names, tally] of COUNTED) {
    wrap(
      names,
      (original) =>
        function () {
          original.apply(this, arguments as unknown as Values);
          state.tallies[tally]++;
        },
    );
  }

  on(/^getUniformLocation/, ([object, name], _, location) => {
    if (!location) return;
    const owner = resource(object, Kind.Program);
    const at = +(/(\d+)]$/.exec(name)?.[1] ?? 0);
    places.set(location, { program: owner, values: integersOf(owner, `${name}`), at, doubts: 0 });
  });

  on(/^(compile|link)/, ([object], call) => {
    state.tallies[Tally.Compiles]++;
    state.context?.mark(MarkKind.Compile, call);
    state.tallies[Tally.MidFrameCompiles] += +begun();
    const linked = /^l/.test(call) && resource(object, Kind.Program);
    if (!linked || linked.deleted || (linked.old && !raw.isProgram(object))) return;
    linked.sources = sourcesOf(object);
    linked.integers = linked.samplers = undefined;
    linked.nameId = 0;
    linked.spell = spell;
    state.stale |= Stale.Reads;
  });

  return () => {
    spell++;
    unitCount ||= raw.getParameter(GL.MAX_COMBINED_TEXTURE_IMAGE_UNITS);
    textures = Array.from({ length: 8 * unitCount });
    activeUnit = Math.max(raw.getParameter(GL.ACTIVE_TEXTURE) - GL.TEXTURE0, 0);
    vertexArray = undefined;
    current();
    state.stale = Stale.All;
  };
}
