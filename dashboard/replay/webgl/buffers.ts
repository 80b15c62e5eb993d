// Puts bytes into buffers that the store keeps.
import type { Bench } from './bench';

/** What a buffer counts for in the store at least, so that small ones do not pile up without end. */
const LEAST_BYTES = 4096;

/** `make` is called only if the store lacks `key`. WebGL lets a buffer of indices hold nothing else. */
export async function storedBuffer(
  { gpu: { gl }, store }: Bench,
  target: number,
  key: string,
  make: () => ArrayBufferView | Promise<ArrayBufferView>,
): Promise<WebGLBuffer> {
  const stored = await store.get(`buffer ${target} ${key}`, async () => {
    const bytes = await make();
    const object = gl.createBuffer();
    gl.bindVertexArray(null);
    gl.bindBuffer(target, object);
    gl.bufferData(target, bytes, gl.STATIC_DRAW);
    return { object, bytes: Math.max(bytes.byteLength, LEAST_BYTES), destroy: () => gl.deleteBuffer(object) };
  });
  return stored.object;
}
