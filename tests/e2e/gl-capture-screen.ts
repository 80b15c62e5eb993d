// Reads what a program left on an X display, straight from the X server.
import { once } from 'node:events';
import { connect } from 'node:net';

const CREATE_WINDOW = 1;
const MAP_WINDOW = 8;
const GET_IMAGE = 73;

/** An X request is its code, one byte, its length, and 32-bit words. */
const request = (code, byte, ...words) =>
  Buffer.from(Uint32Array.of(code | (byte << 8) | ((words.length + 1) << 16), ...words).buffer);

/**
 * Puts a window with no background at the top left of the display. Nothing ever paints it, so it keeps the
 * pixels of the last window that covered it, even once that has closed.
 */
export async function watchScreen(display, width, height) {
  const socket = connect(`/tmp/.X11-unix/X${display.slice(1)}`);
  let received = Buffer.alloc(0);
  socket.on('data', (bytes) => (received = Buffer.concat([received, bytes])));
  const take = async (count) => {
    while (received.length < count) await once(socket, 'data');
    const taken = received.subarray(0, count);
    received = received.subarray(count);
    return taken;
  };
  socket.write(Buffer.from([0x6c, 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0]));
  const setup = await take((await take(8)).readUInt16LE(6) * 4);
  const window = setup.readUInt32LE(4);
  const root = setup.readUInt32LE(32 + Math.ceil(setup.readUInt16LE(16) / 4) * 4 + setup[21] * 8);
  const size = width | (height << 16);
  socket.write(request(CREATE_WINDOW, 0, window, root, 0, size, 1 << 16, 0, 0));
  socket.write(request(MAP_WINDOW, 0, window));

  /** Red, green and blue bytes, from the top row down. */
  const pixels = async () => {
    socket.write(request(GET_IMAGE, 2, root, 0, size, 0xffffffff));
    const head = await take(32);
    if (head[0] !== 1) throw new Error(`X error ${head[1]}`);
    const bgrx = await take(head.readUInt32LE(4) * 4);
    return Buffer.alloc(width * height * 3).map((_, i) => bgrx[Math.floor(i / 3) * 4 + 2 - (i % 3)]);
  };
  // The reply shows that the window is there.
  await pixels();
  return { pixels, close: () => socket.destroy() };
}
