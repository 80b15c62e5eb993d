// The replay's own device. Whatever the browser rejects on it becomes a refusal that gives the cause.
/// <reference types="@webgpu/types" />
import type { CaptureModel } from '../../client/capture-model';
import { Refusal } from '../backend';
import { entriesNamed } from './step-state';

/** Replay has a use for these, and none of them changes what the page's own work draws. */
const OWN_FEATURES = ['core-features-and-limits', 'timestamp-query', 'float32-filterable'];
const ERROR_KINDS = ['internal', 'out-of-memory', 'validation'] as const;

/** Has a texture or buffer destroyed once the work that uses it has been submitted. */
export type Borrow = <Made extends { destroy(): void }>(made: Made) => Made;

/** A browser's message, without the lines on where in its own code it came from. */
export const gist = (message: string): string =>
  message
    .split(/\n\s*(?:- While|at )/)[0]!
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\.?$/, '.');

async function findAdapter(): Promise<GPUAdapter> {
  if (!isSecureContext) {
    throw new Refusal(
      'Browsers give WebGPU only to secure pages. Open the dashboard over HTTPS or on localhost.',
    );
  }
  if (!navigator.gpu) throw new Refusal('This browser has no WebGPU.');
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter)
    throw new Refusal('This browser has WebGPU, but it is turned off or has no GPU that it can use.');
  return adapter;
}

export class Gpu {
  private readonly kept = new Map<string, unknown>();

  private constructor(
    readonly device: GPUDevice,
    readonly name: string,
    /** The features and limits that the captured device had and this one has not. */
    private readonly shortfalls: string[],
  ) {}

  static async open(model: CaptureModel): Promise<Gpu> {
    const adapter = await findAdapter();
    const features = Object.keys(entriesNamed(model, model.frame.device, 'Features'));
    const requiredLimits: Record<string, number> = {};
    for (const name in adapter.limits) requiredLimits[name] = adapter.limits[name as 'maxBufferSize'];
    const shortfalls = features
      .filter((name) => !adapter.features.has(name))
      .map((name) => `the feature ${name}`);
    for (const [name, value] of Object.entries(entriesNamed(model, model.frame.device, 'Limits'))) {
      const here = requiredLimits[name] ?? 0;
      if (name.startsWith('max') && here < Number(value))
        shortfalls.push(`a ${name} of ${value} (here ${here})`);
    }
    const requiredFeatures = [...new Set([...features, ...OWN_FEATURES])].filter((name) =>
      adapter.features.has(name),
    ) as GPUFeatureName[];
    const device = await adapter.requestDevice({ requiredFeatures, requiredLimits }).catch((error: Error) => {
      throw new Refusal(`This browser gave no WebGPU device: ${gist(error.message)}`);
    });
    const { description, vendor, architecture } = adapter.info;
    return new Gpu(device, description || `${vendor} ${architecture}`.trim() || 'an unnamed GPU', shortfalls);
  }

  has(feature: string): boolean {
    return this.device.features.has(feature);
  }

  /** `what` starts the sentence, as in "The texture". */
  require(feature: string | undefined, what: string): void {
    if (feature && !this.has(feature))
      throw new Refusal(`${what} needs the WebGPU feature ${feature}, which this browser or its GPU lacks.`);
  }

  /** The browser's message, and what this device lacks, which may be the cause. */
  explain(message: string): string {
    const { shortfalls } = this;
    const named = shortfalls.filter((each) =>
      message.includes(each.split(' ')[each.startsWith('a ') ? 1 : 2]!),
    );
    const lacking = named.length ? named : shortfalls;
    if (!lacking.length) return gist(message);
    const more = lacking.length > 4 ? `, and ${lacking.length - 4} more` : '';
    return `${gist(message)} The captured device had what this one lacks: ${lacking.slice(0, 4).join(', ')}${more}.`;
  }

  /** `what` follows "WebGPU refused". All of `work` runs before this returns, so calls may overlap. */
  async checked<Result>(what: string, work: (borrow: Borrow) => Result): Promise<Result> {
    const { device } = this;
    const borrowed: { destroy(): void }[] = [];
    let result: Result | undefined;
    let thrown: Error | undefined;
    for (const kind of ERROR_KINDS) device.pushErrorScope(kind);
    try {
      result = work((made) => (borrowed.push(made), made));
    } catch (error) {
      thrown = error as Error;
    }
    for (const made of borrowed) made.destroy();
    const errors = await Promise.all(ERROR_KINDS.map(() => device.popErrorScope()));
    if (thrown instanceof Refusal) throw thrown;
    // Running out of memory causes errors of validation afterwards.
    if (errors[1]) throw new Refusal(`The GPU has too little memory for ${what}.`);
    const error = thrown ?? errors.find(Boolean);
    if (error) throw new Refusal(`WebGPU refused ${what}: ${this.explain(error.message)}`);
    return result as Result;
  }

  /** One command buffer. If it is refused, none of it has run. */
  submit<Result>(
    what: string,
    encode: (encoder: GPUCommandEncoder, borrow: Borrow) => Result,
  ): Promise<Result> {
    return this.checked(what, (borrow) => this.submitNow((encoder) => encode(encoder, borrow)));
  }

  /** For use within `checked` or `submit`. It runs before a command buffer that is still being encoded. */
  submitNow<Result>(encode: (encoder: GPUCommandEncoder) => Result): Result {
    const encoder = this.device.createCommandEncoder();
    const result = encode(encoder);
    this.device.queue.submit([encoder.finish()]);
    return result;
  }

  /** The bytes start `lead` bytes in. */
  buffer(usage: number, bytes: ArrayBuffer, lead = 0): GPUBuffer {
    const size = Math.max(4, Math.ceil((lead + bytes.byteLength) / 4) * 4);
    const buffer = this.device.createBuffer({ size, usage, mappedAtCreation: true });
    new Uint8Array(buffer.getMappedRange()).set(new Uint8Array(bytes), lead);
    buffer.unmap();
    return buffer;
  }

  /** Has `encode` fill a buffer of `size` bytes, and gives those from `start` up to `end`. */
  async fetch(
    what: string,
    size: number,
    encode: (encoder: GPUCommandEncoder, into: GPUBuffer, borrow: Borrow) => void,
    [start, end] = [0, size],
  ): Promise<ArrayBuffer> {
    let into: GPUBuffer | undefined;
    try {
      await this.submit(what, (encoder, borrow) => {
        into = this.device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
        encode(encoder, into, borrow);
      });
      await into!.mapAsync(GPUMapMode.READ, start, end - start).catch((error: Error) => {
        throw new Refusal(`The GPU did not hand over ${what}: ${gist(error.message)}`);
      });
      return into!.getMappedRange(start, end - start).slice(0);
    } finally {
      into?.destroy();
    }
  }

  /** For replay's own pipelines, and samplers, which are few and small. */
  once<Made>(key: string, make: () => Made): Made {
    if (!this.kept.has(key)) this.kept.set(key, make());
    return this.kept.get(key) as Made;
  }
}
