// A draw's state as a capture's groups. Entries have the names of WebGPU's descriptors, with their
// defaults filled in, so that a pipeline and a pass can be made again from them.
import type { StateGroup } from '../items';
import { numbersText } from '../webgl/number-text';
import type { Copy, PassDescriptor, Side } from './arguments';
import type { Bindings, Group, PipelineDescriptor, Shader } from './bindings';
import type { Workshop } from './workshop';

type Pair = [name: string, value: unknown];

/** Pairs with no value are left out. */
export const groupOf = (name: string, pairs: Pair[], unused = false): StateGroup => ({
  name,
  unused,
  entries: pairs.flatMap(([name, value]) =>
    value === undefined ? [] : { name, value: Array.isArray(value) ? value.join(' ') : `${value}` },
  ),
});

/** By member, its default. */
type Defaults = Record<string, unknown>;

/** These members of `given`, and no others. */
const members = (prefix: string, given: object | null | undefined, defaults: Defaults): Pair[] =>
  Object.entries(defaults).map(([name, usual]) => [prefix + name, (given as Defaults)?.[name] ?? usual]);

const json = (pairs: Pair[]): string =>
  `{${pairs.flatMap(([name, value]) => (value === undefined ? [] : `"${name}": ${JSON.stringify(value)}`)).join(', ')}}`;

const BLEND = { srcFactor: 'one', dstFactor: 'zero', operation: 'add' };
const STENCIL_FACE = { compare: 'always', failOp: 'keep', depthFailOp: 'keep', passOp: 'keep' };
const SAMPLER = {
  magFilter: 'nearest',
  minFilter: 'nearest',
  mipmapFilter: 'nearest',
  addressModeU: 'clamp-to-edge',
  addressModeV: 'clamp-to-edge',
  addressModeW: 'clamp-to-edge',
  lodMinClamp: 0,
  lodMaxClamp: 32,
  maxAnisotropy: 1,
  compare: undefined,
};
const LAYOUTS = {
  buffer: { type: 'uniform', hasDynamicOffset: false, minBindingSize: 0 },
  sampler: { type: 'filtering' },
  texture: { sampleType: 'float', viewDimension: '2d', multisampled: false },
  storageTexture: { access: 'write-only', format: undefined, viewDimension: '2d' },
  externalTexture: {},
};

const hex = (mask: number): string => `0x${(mask >>> 0).toString(16)}`;
const listOf = <Item>(given?: Iterable<Item>): Item[] => [...(given ?? [])];

export function pipelineState(
  workshop: Workshop,
  { layout }: PipelineDescriptor,
  shaders: Shader[],
): StateGroup {
  const own =
    typeof layout === 'object' ? workshop.descriptorOf<{ immediateSize?: number }>(layout) : undefined;
  return groupOf('Pipeline', [
    ['layout', layout === 'auto' ? layout : 'explicit'],
    ['immediateSize', own?.immediateSize || undefined],
    ...shaders.flatMap(({ stage, given, entry }): Pair[] => [
      [`${stage}.entryPoint`, given.entryPoint ?? entry?.name],
      ...Object.entries(given.constants ?? {}).map(([key, value]): Pair => [
        `${stage}.constants.${key}`,
        +value,
      ]),
    ]),
  ]);
}

/** The groups of a render pipeline that no call on a pass changes. */
export function fixedState({
  primitive,
  depthStencil,
  multisample,
  fragment,
  vertex,
}: PipelineDescriptor): StateGroup[] {
  const targets = listOf(fragment?.targets);
  const buffers = listOf(vertex?.buffers);
  return [
    groupOf(
      'Primitive',
      members('', primitive, {
        topology: 'triangle-list',
        stripIndexFormat: undefined,
        frontFace: 'ccw',
        cullMode: 'none',
        unclippedDepth: false,
      }),
    ),
    groupOf(
      'Depth',
      members('', depthStencil, {
        format: undefined,
        depthWriteEnabled: false,
        depthCompare: 'always',
        depthBias: 0,
        depthBiasSlopeScale: 0,
        depthBiasClamp: 0,
      }),
      !depthStencil?.format.includes('depth'),
    ),
    groupOf(
      'Colour targets',
      targets.flatMap((target, at): Pair[] =>
        target
          ? [
              [`targets[${at}].format`, target.format],
              [`targets[${at}].writeMask`, hex(target.writeMask ?? 15)],
            ]
          : [],
      ),
      !targets.some(Boolean),
    ),
    groupOf(
      'Multisample',
      [
        ['count', multisample?.count ?? 1],
        ['mask', hex(multisample?.mask ?? -1)],
        ['alphaToCoverageEnabled', !!multisample?.alphaToCoverageEnabled],
      ],
      (multisample?.count ?? 1) === 1 && !!((multisample?.mask ?? 1) & 1),
    ),
    groupOf(
      'Vertex buffers',
      buffers.flatMap((buffer, slot): Pair[] =>
        buffer
          ? [
              ...members(`buffers[${slot}].`, buffer, { arrayStride: 0, stepMode: 'vertex' }),
              ...listOf(buffer.attributes).map(({ shaderLocation, format, offset }): Pair => [
                `buffers[${slot}].location ${shaderLocation}`,
                `${format} at ${offset}`,
              ]),
            ]
          : [],
      ),
    ),
  ];
}

export function blendState({ fragment }: PipelineDescriptor, constant: number[]): StateGroup {
  const pairs = listOf(fragment?.targets).flatMap((target, at) =>
    target?.blend
      ? [
          ...members(`targets[${at}].color.`, target.blend.color, BLEND),
          ...members(`targets[${at}].alpha.`, target.blend.alpha, BLEND),
        ]
      : [],
  );
  return groupOf('Blend', [...pairs, ['blendConstant', numbersText(constant)]], !pairs.length);
}

export function stencilState({ depthStencil }: PipelineDescriptor, reference: number): StateGroup {
  const faces = [
    ...members('stencilFront.', depthStencil?.stencilFront, STENCIL_FACE),
    ...members('stencilBack.', depthStencil?.stencilBack, STENCIL_FACE),
  ];
  return groupOf(
    'Stencil',
    [
      ...faces,
      ['stencilReadMask', hex(depthStencil?.stencilReadMask ?? -1)],
      ['stencilWriteMask', hex(depthStencil?.stencilWriteMask ?? -1)],
      ['stencilReference', reference],
    ],
    faces.every(([, value]) => value === 'always' || value === 'keep'),
  );
}

export const viewportState = (viewport?: number[], scissor?: number[]): StateGroup =>
  groupOf('Viewport and scissor', [
    ['viewport', viewport ? numbersText(viewport.slice(0, 4)) : 'whole'],
    ['depthRange', numbersText(viewport?.slice(4) ?? [0, 1])],
    ['scissor', scissor ?? 'whole'],
  ]);

export function attachmentState(
  bindings: Bindings,
  { colorAttachments = [], depthStencilAttachment: depth }: PassDescriptor,
): StateGroup {
  const formatOf = (view?: object): string | undefined => view && (bindings.view(view)?.format ?? 'unknown');
  const pairs = colorAttachments.flatMap((colour, at): Pair[] =>
    colour
      ? [
          [`color[${at}].format`, formatOf(colour.view)],
          ...members(`color[${at}].`, colour, {
            loadOp: undefined,
            clearValue: undefined,
            storeOp: undefined,
            depthSlice: undefined,
          }),
          [`color[${at}].resolveTarget`, formatOf(colour.resolveTarget)],
        ]
      : [],
  );
  if (depth) {
    pairs.push(
      ['depthStencil.format', formatOf(depth.view)],
      ['depthLoadOp', depth.depthLoadOp],
      ['depthClearValue', depth.depthLoadOp === 'clear' ? depth.depthClearValue : undefined],
      ['depthStoreOp', depth.depthStoreOp],
      ['depthReadOnly', depth.depthReadOnly || undefined],
      ['stencilLoadOp', depth.stencilLoadOp],
      ['stencilClearValue', depth.stencilLoadOp === 'clear' ? (depth.stencilClearValue ?? 0) : undefined],
      ['stencilStoreOp', depth.stencilStoreOp],
      ['stencilReadOnly', depth.stencilReadOnly || undefined],
    );
  }
  return groupOf('Attachments', pairs);
}

/** Undefined for one that was made before the agent came. */
function samplerPairs(workshop: Workshop, sampler: object): Pair[] | undefined {
  const made = workshop.adapter.made(sampler);
  return made?.by ? members('', made.descriptor, SAMPLER) : undefined;
}

export const samplerState = (workshop: Workshop, sampler: object): StateGroup =>
  groupOf('Sampler', samplerPairs(workshop, sampler) ?? [['settings', 'unknown']]);

/** What a step's blocks and inputs do not say of a bind group. `numberOf` tells storage buffers apart. */
export function bindGroupState(
  workshop: Workshop,
  index: number,
  { entries }: Group,
  numberOf: (buffer: GPUBuffer) => number,
): StateGroup {
  const pairs: Pair[] = [];
  for (const { binding, layout, view, type, resource, buffer, uniform } of entries) {
    for (const [kind, defaults] of layout ? Object.entries(LAYOUTS) : []) {
      const given = (layout as unknown as Record<string, object>)[kind];
      if (given)
        pairs.push([
          `${binding}.layout.${kind}`,
          json([['visibility', layout!.visibility], ...members('', given, defaults)]),
        ]);
    }
    if (buffer && !uniform) pairs.push([`${binding}.storage`, numberOf(buffer)]);
    if (type === 'GPUSampler') {
      const settings = samplerPairs(workshop, resource);
      pairs.push([`${binding}.sampler`, settings ? json(settings) : 'unknown']);
    }
    if (!view) continue;
    const { format, dimension, level, levels, layer, layers, descriptor } = view;
    const part = {
      format,
      dimension,
      aspect: 'all',
      baseMipLevel: level,
      mipLevelCount: levels,
      baseArrayLayer: layer,
      arrayLayerCount: dimension === '3d' ? 1 : layers,
      swizzle: undefined,
    };
    pairs.push([`${binding}.view`, json(members('', descriptor, part))]);
  }
  return groupOf(`Bind group ${index}`, pairs);
}

export function copyState({ from, to, size }: Copy): StateGroup {
  const side = (prefix: string, given?: Side): Pair[] =>
    given
      ? members(
          prefix,
          given,
          given.texture
            ? { mipLevel: 0, origin: [0, 0, 0], aspect: 'all' }
            : { offset: 0, bytesPerRow: undefined, rowsPerImage: undefined },
        )
      : [];
  return groupOf('Copy', [
    ...side('source.', from),
    ...side('destination.', to),
    ['size', from?.texture || to.texture ? size : size[0]],
  ]);
}

export function deviceState({ device, adapter, compatibility }: Workshop): StateGroup[] {
  const limits: Pair[] = [];
  for (const name in device.limits) limits.push([name, device.limits[name as keyof GPUSupportedLimits]]);
  const supported = (names?: ReadonlySet<string>): Pair[] =>
    [...(names ?? [])].sort().map((name) => [name, 'yes']);
  return [
    groupOf('Device', [
      ['API', 'WebGPU'],
      ['Adapter', adapter.renderer || undefined],
      ['Compatibility mode', compatibility],
    ]),
    groupOf('Features', supported(device.features)),
    groupOf('WGSL features', supported(navigator.gpu.wgslLanguageFeatures)),
    groupOf('Limits', limits),
  ];
}
