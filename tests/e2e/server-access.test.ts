// Every route against every role, and each real answer against the OpenAPI description.
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import WebSocket from 'ws';
import { DEMO, FRAMESCOPE, freePort, run, scratch, start, until } from './harness';
import { configFile, runAgent, serve } from './network';

const APP = 'unannounced-game';
const SMALL = ['--size', '64x48', '--draws', 4];
let server;
let description;
const tokens = {};
const ids = {};
let cookie;

/** A WebSocket's status is 101 if it opens. */
async function call(who, method, path, body = undefined) {
  const headers =
    who === 'cookie' ? { cookie } : tokens[who] ? { authorization: `Bearer ${tokens[who]}` } : {};
  const url = server.url + (path.startsWith('/') ? path : `/api/v1/${path}`);
  if (method === 'SOCKET') {
    const socket = new WebSocket(url.replace('http', 'ws'), { headers });
    const status = await new Promise((resolve) => {
      socket.on('open', () => resolve(101)).on('error', () => {});
      socket.on('unexpected-response', (_, response) => resolve(response.statusCode));
    });
    socket.terminate();
    return { status, text: '' };
  }
  const sent = body instanceof Buffer ? body : body && JSON.stringify(body);
  const response = await fetch(url, { method, headers, body: sent });
  const bytes = Buffer.from(await response.arrayBuffer());
  const json = response.headers.get('content-type') === 'application/json' ? JSON.parse(bytes) : undefined;
  return { status: response.status, headers: response.headers, bytes, text: String(bytes), json };
}

async function done(...request) {
  const answer = await call(...request);
  if (answer.status >= 300) throw new Error(`${request.slice(0, 3).join(' ')}: ${answer.text}`);
  return answer.json ?? answer.bytes;
}

const makeToken = (name, roles, apps = undefined) => done('admin', 'POST', 'tokens', { name, roles, apps });
const recordDemo = (flags, demoFlags) =>
  start(
    FRAMESCOPE,
    ['run', '--server', server.url, '--app', APP, ...flags, '--', DEMO, ...SMALL, ...demoFlags],
    {
      env: { FRAMESCOPE_TOKEN: tokens.ingest },
    },
  );

beforeAll(async () => {
  server = await serve([
    '--require-tokens',
    '--config',
    configFile('[limits]\nbad_tokens_per_minute = 0\n[phones]\nlisten = "127.0.0.1:0"'),
  ]);
  tokens.admin = /fs_[0-9a-f]{40}/.exec(server.output.stdout + server.output.stderr)[0];
  for (const role of ['ingest', 'read', 'write']) tokens[role] = (await makeToken(role, [role])).secret;
  tokens.outsider = (await makeToken('outsider', ['write'], ['another-game'])).secret;
  tokens.insider = (await makeToken('insider', ['write'], ['another-game', APP])).secret;
  tokens.revoked = (await makeToken('revoked', ['admin'])).secret;
  await done('admin', 'DELETE', 'tokens/revoked');
  cookie = (await call('stranger', 'POST', 'session', { token: tokens.read })).headers
    .get('set-cookie')
    .split(';')[0];
  description = await done('stranger', 'GET', 'openapi.json');

  for (const build of ['A', 'B']) {
    const result = await recordDemo(['--build', build, '--frames', 40, '--capture-frame', 20], []).done;
    expect(result.status, result.stderr).toBe(0);
  }
  const [head, base] = await done('read', 'GET', 'recordings');
  Object.assign(ids, { recording: base.id, capture: base.captures[0], head: head.captures[0] });
  ids.file = await done('read', 'GET', `captures/${ids.capture}/file`);
  const { frame } = (await done('read', 'GET', `captures/${ids.capture}/document`)).capture;
  ids.draws = frame.draws.flatMap(({ kind }, step) => (kind === 'Draw' ? [step] : []));
  const timeline = await done('read', 'GET', `recordings/${ids.recording}/timeline?width=8000`);
  ids.packet = timeline.processes[0].contexts
    .flatMap(({ levels }) => levels.flat())
    .find((box) => box.packet).packet;
  recordDemo(['--build', 'C'], ['--fps', 10]);
  const live = async () => (await done('read', 'GET', 'recordings?build=C'))[0];
  ids.live = (await until(async () => (await live())?.streams[0]?.frames > 3 && live())).id;
  ids.lane = (await done('read', 'GET', `recordings/${ids.live}/streams/1/frames/latest`)).lanes[0].id;
});

let made = 0;
const fresh = (route, body) => async () => (await done('write', 'POST', fill(route), body())).id;
const acceptance = () => ({ app: APP, build: 'B', pass: 'Lighting', reason: 'Softer shadows' });
const rename = () => ({ app: APP, from: `Old ${++made}`, to: `New ${made}` });
const costMap = () => ({
  step: ids.draws[made++ % ids.draws.length],
  gpu: 'A phone',
  timer: 'gpu',
  width: 16,
  height: 8,
  tile: 8,
  ns_per_pixel: [0.25, null],
  draw_ns: 20,
  vertex_ns: null,
  rough: ['noise'],
});
const FRESH = {
  map: fresh('captures/{capture}/cost-maps', costMap),
  note: fresh('recordings/{recording}/notes', () => ({ text: 'Look' })),
  acceptance: fresh('acceptances', acceptance),
  rename: fresh('renames', rename),
  token: async () => (await makeToken(`spare ${++made}`, ['read'])).id,
};
const FIXED = { stream: 1, frame: 10, ref: 1, pass: 0, output: 0 };
const fill = (path, more = {}) =>
  path.replace(/\{(\w+)\}/g, (_, name) => more[name] ?? ids[name] ?? FIXED[name]);

const RECORDING = 'recordings/{recording}';
const STREAM = `${RECORDING}/streams/{stream}`;
const CAPTURE = 'captures/{capture}';
const OUTPUT = `${CAPTURE}/passes/{pass}/outputs/{output}`;
const live = { live: true };
const body = (make) => ({ body: make });

/** The role that each route needs, and a request to it that succeeds. */
const ROUTES = [
  ['GET /healthz', 'anyone'],
  ['GET openapi.json', 'anyone'],
  ['GET session', 'anyone'],
  ['POST session', 'anyone', { body: () => ({ token: tokens.read }), skip: 'cookie' }],
  ['DELETE session', 'anyone', { skip: 'cookie' }],
  ['SOCKET ingest', 'ingest'],
  ['SOCKET hold', 'ingest'],
  ['GET /metrics', 'read', { ofEveryApp: true }],
  ['GET phones', 'anyone'],
  ['POST phones', 'admin'],
  ['GET phones/framescope.crt', 'anyone'],
  ['GET connection', 'read'],
  ['DELETE phones', 'admin'],
  ['GET recordings', 'read'],
  ['GET labels', 'read'],
  ['GET storage', 'read'],
  [`GET ${RECORDING}`, 'read'],
  [`GET ${RECORDING}/summary`, 'read'],
  [`GET ${RECORDING}/timeline`, 'read'],
  [`GET ${RECORDING}/timeline/packets/{packet}`, 'read'],
  [`GET ${RECORDING}/timeline/events`, 'read'],
  [`GET ${RECORDING}/timeline/flame`, 'read'],
  [`GET ${RECORDING}/budgets`, 'read'],
  [`POST ${RECORDING}/notes`, 'write', body(() => ({ text: 'A hitch', stream: '1', frame: 10 }))],
  [`GET ${RECORDING}/notes`, 'read'],
  [`GET ${RECORDING}/capture-settings`, 'read'],
  [`GET ${STREAM}/frames/{frame}`, 'read'],
  [`GET ${STREAM}/metrics`, 'read'],
  [`GET ${STREAM}/plot`, 'read'],
  [`GET ${STREAM}/diagnosis`, 'read'],
  [`GET ${STREAM}/statistics`, 'read'],
  [`SOCKET ${STREAM}/live`, 'read'],
  [`GET ${STREAM}/lanes/{lane}/picture`, 'read', live],
  ['GET captures', 'read'],
  [`GET ${CAPTURE}`, 'read'],
  [`POST ${CAPTURE}/notes`, 'write', body(() => ({ text: 'This one', pass: 0, draw: 0 }))],
  [`GET ${CAPTURE}/notes`, 'read'],
  [`POST ${CAPTURE}/cost-maps`, 'write', body(costMap)],
  [`GET ${CAPTURE}/cost-maps`, 'read'],
  [`DELETE ${CAPTURE}/cost-maps/{map}`, 'write', { skip: 'insider' }],
  [`GET ${CAPTURE}/document`, 'read'],
  [`GET ${CAPTURE}/inspection`, 'read'],
  [`GET ${CAPTURE}/file`, 'read'],
  [`GET ${CAPTURE}/blobs/{ref}`, 'read'],
  [`GET ${CAPTURE}/blobs?refs=1,1`, 'read'],
  [`GET ${CAPTURE}/pictures/{ref}`, 'read'],
  [`GET ${OUTPUT}/changes`, 'read'],
  [`GET ${OUTPUT}/history?x=0&y=0`, 'read'],
  [`GET ${CAPTURE}/diff/{head}`, 'read'],
  [`GET ${CAPTURE}/diff/{head}/draws?base=1&head=1`, 'read'],
  ['POST shaders/translation', 'read', body(() => ({ stage: 'vertex', source: '#include' }))],
  ['GET compare?base=build:A&head=build:B&detail=1', 'read'],
  ['POST compare', 'read', body(() => ({ base: 'build:A', head: 'build:B' }))],
  ['POST acceptances', 'write', { body: acceptance, ofApp: true }],
  ['GET acceptances', 'read'],
  ['DELETE acceptances/{acceptance}', 'write'],
  ['POST renames', 'write', { body: rename, ofApp: true }],
  ['GET renames', 'read'],
  ['DELETE renames/{rename}', 'write'],
  [`GET trends/subjects?app=${APP}`, 'read'],
  [`GET trends?app=${APP}&metric=gpu_ms`, 'read'],
  [`POST ${RECORDING}/retime`, 'write', live],
  [`POST ${RECORDING}/captures?when=input&within=1`, 'write', live],
  [`POST ${CAPTURE}/cancel`, 'write'],
  ['POST captures', 'write', { body: () => ids.file, ofApp: true }],
  [`PATCH ${CAPTURE}`, 'write', body(() => ({ pinned: false }))],
  [`DELETE ${CAPTURE}`, 'write'],
  [`POST ${CAPTURE}/restore`, 'write'],
  [`PATCH ${RECORDING}`, 'write', body(() => ({ add_tags: ['seen'] }))],
  [`DELETE ${RECORDING}`, 'write'],
  [`POST ${RECORDING}/restore`, 'write'],
  ['DELETE notes/{note}', 'write', { skip: 'insider' }],
  ['GET tokens', 'admin'],
  ['POST tokens', 'admin', body(() => ({ name: `made ${++made}`, roles: ['read'] }))],
  ['DELETE tokens/{token}', 'admin'],
  ['GET audit', 'admin'],
  ['POST storage/sweep', 'admin'],
  ['DELETE trash', 'admin'],
  ['GET backup', 'admin'],
  ['POST verify', 'admin'],
];

const WRITER = ['anyone', 'ingest', 'read', 'write'];
const MAY = {
  stranger: ['anyone'],
  revoked: [],
  ingest: ['anyone', 'ingest'],
  read: ['anyone', 'read'],
  cookie: ['anyone', 'read'],
  outsider: WRITER,
  insider: WRITER,
  write: WRITER,
  admin: [...WRITER, 'admin'],
};

function described(route) {
  const [, method, path] = /^(\w+) ([^?]+)/.exec(route);
  return [method.replace('SOCKET', 'GET').toLowerCase(), path.startsWith('/') ? path : `/api/v1/${path}`];
}

/** What is wrong with a value by the description. Here a field that it leaves out is wrong too. */
let ajv;
function faults(schema, value) {
  const closed = (part) =>
    JSON.parse(JSON.stringify(part), (key, each) =>
      key === '$ref'
        ? `all${each}`
        : each?.type === 'object' && each.properties
          ? { additionalProperties: false, ...each }
          : each,
    );
  ajv ??= new Ajv({ strict: false }).addSchema({ components: closed(description.components) }, 'all');
  return ajv.validate(closed(schema), value) ? [] : ajv.errors;
}

test('the description is valid OpenAPI, and the table below has each of its routes', async () => {
  expect(await new Validator().validate(structuredClone(description))).toEqual({ valid: true });
  const all = Object.entries(description.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method} ${path}`),
  );
  expect(ROUTES.map(([route]) => described(route).join(' ')).sort()).toEqual(all.sort());
});

test.each(ROUTES.map(([route, role, how = {}]) => [route, role, how]))(
  '%s is for %s',
  async (route, role, how) => {
    const [method, path] = route.split(' ');
    const [verb, template] = described(route);
    const operation = description.paths[template][verb];
    for (const [who, may] of Object.entries(MAY)) {
      if (who === how.skip) continue;
      const subjects = how.live ? { recording: ids.live } : {};
      for (const name in FRESH) if (path.includes(`{${name}}`)) subjects[name] = await FRESH[name]();
      const sent = how.body?.();
      const { status, text, json } = await call(who, method, fill(path, subjects), sent);
      const context = `${who}: ${status} ${text.slice(0, 300)}`;

      if (!may.includes(role) || (how.ofEveryApp && who.endsWith('sider'))) {
        expect(status, context).toBe(['stranger', 'revoked'].includes(who) ? 401 : 403);
      } else if (who === 'outsider') {
        if (path.includes('{') || how.ofApp) expect([403, 404], context).toContain(status);
        if (status < 300)
          expect(text, context).not.toMatch(new RegExp(`${APP}|${ids.recording}|${ids.capture}|G-buffer`));
      } else {
        expect(Object.keys(operation.responses), context).toContain(String(status));
        const schema = operation.responses[status].content?.['application/json']?.schema;
        expect(Boolean(schema), context).toBe(json !== undefined);
        if (schema) expect(faults(schema, json), context).toEqual([]);
        const takes = operation.requestBody?.content['application/json']?.schema;
        if (takes) expect(faults(takes, sent)).toEqual([]);
      }
    }
  },
);

describe('a token that is limited to some apps', () => {
  test('records only those, and its "latest" is among them', async () => {
    const env = { FRAMESCOPE_SERVER: server.url, FRAMESCOPE_TOKEN: tokens.outsider };
    expect((await call('outsider', 'GET', 'recordings/latest')).status).toBe(404);
    const refused = await runAgent({ ...env, FRAMESCOPE_APP: APP });
    expect(refused.stderr).toContain('the token may not record the app');
    expect((await call('admin', 'GET', `recordings/${refused.id}`)).status).toBe(404);

    const own = await runAgent({ ...env, FRAMESCOPE_APP: 'another-game' });
    await runAgent({ ...env, FRAMESCOPE_TOKEN: tokens.ingest, FRAMESCOPE_APP: APP });
    expect((await done('outsider', 'GET', 'recordings/latest/summary')).id).toBe(own.id);
    const compared = await call('outsider', 'GET', `compare?base=${ids.recording}&head=${own.id}`);
    expect(compared.status).toBe(404);
  });

  test('cannot be an admin', async () => {
    const answer = await call('admin', 'POST', 'tokens', { name: 'half', roles: ['admin'], apps: [APP] });
    expect(answer.json.error).toMatch(/cannot be limited/);
  });
});

test("an ingest token cannot write into another's recording", async () => {
  const cwd = scratch();
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  const program = [DEMO, ...SMALL, '--frames', 3];
  await run(FRAMESCOPE, ['run', '--server', nowhere, '--wait', 0.1, '--', ...program], { cwd });
  const file = join(cwd, readdirSync(cwd)[0]);
  const importAs = (token) => run(FRAMESCOPE, ['import', '--server', server.url, '--token', token, file]);

  expect((await importAs(tokens.write)).status).toBe(0);
  const refused = await importAs((await makeToken('another farm', ['ingest', 'read'])).secret);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('begun with another token') });
  expect((await importAs(tokens.write)).status).toBe(0);
});

test('the cookie is HttpOnly and SameSite, and ends with signing out or with its token', async () => {
  const { secret, id } = await makeToken('<b>browser</b>', ['read']);
  const signIn = async () => {
    const header = (await call('stranger', 'POST', 'session', { token: ` ${secret}\n` })).headers.get(
      'set-cookie',
    );
    expect(header).toMatch(/; HttpOnly; SameSite=Strict/);
    expect(header).not.toContain(secret);
    cookie = header.split(';')[0];
    expect(await done('cookie', 'GET', 'session')).toMatchObject({ by: 'cookie', name: '<b>browser</b>' });
  };
  await signIn();
  await done('cookie', 'DELETE', 'session');
  expect((await call('cookie', 'GET', 'recordings')).status).toBe(401);
  await signIn();
  await done('admin', 'DELETE', `tokens/${id}`);
  expect((await call('cookie', 'GET', 'recordings')).status).toBe(401);
  expect((await call('stranger', 'POST', 'session', { token: tokens.ingest })).status).toBe(403);
});

test('the audit log says who changed tokens and who deleted', async () => {
  const log = await done('admin', 'GET', 'audit');
  const has = (fields) => expect(log).toContainEqual(expect.objectContaining(fields));
  has({ who: 'admin', action: 'token.create', detail: 'outsider: write for another-game' });
  has({ who: 'admin', action: 'token.revoke', detail: 'revoked: admin' });
  has({ who: 'insider', action: 'recording.trash', subject: ids.recording });
  has({ who: 'insider', action: 'capture.trash', subject: ids.capture });
});

test("no token's secret and no cookie is anywhere in the archive", () => {
  const stored = readdirSync(server.data)
    .filter((name) => name.startsWith('archive.sqlite'))
    .map((name) => readFileSync(join(server.data, name), 'latin1'))
    .join();
  expect(stored).toContain('another farm');
  for (const secret of [...Object.values(tokens), cookie]) expect(stored).not.toContain(secret.slice(-40));
});
