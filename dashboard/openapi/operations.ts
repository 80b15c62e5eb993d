// Every route of the server. tests/server/access_test.cpp holds this list to the server's own.
import type { Role } from '../client/archive-types';

/** By name, which ends in ! if the parameter is required. */
export type Parameters = Record<string, [type: 'string' | 'integer' | 'number', description: string]>;

export interface Operation {
  id: string;
  route: string;
  role: Role | 'anyone';
  summary: string;
  query?: Parameters;
  /** Each is a TypeScript type's name, perhaps with [], or `bytes`, `text`, `certificate` or `object`. A WebSocket gives none. */
  takes?: string;
  gives?: string;
  statuses?: number[];
}

type More = Pick<Operation, 'query' | 'takes' | 'statuses'>;

function operation(
  role: Operation['role'],
): (id: string, route: string, summary: string, gives?: string, more?: More) => Operation {
  return (id, route, summary, gives, more) => ({
    id,
    route: route.replace(/ (?!\/)/, ' /api/v1/'),
    role,
    summary,
    gives,
    ...more,
  });
}
const [anyone, ingest, read, write, admin] = [
  operation('anyone'),
  operation('ingest'),
  operation('read'),
  operation('write'),
  operation('admin'),
];

const exactly = (...names: string[]): Parameters =>
  Object.fromEntries(names.map((name) => [name, ['string', 'Must match exactly.']]));
const PAGE: Parameters = {
  limit: ['integer', '1,000 by default, and at most 10,000.'],
  offset: ['integer', 'How many to skip.'],
};
const TRASH: Parameters = { trash: ['integer', '1 lists the trash.'] };
const RANGE: Parameters = {
  from: ['number', "In ms from the recording's start."],
  to: ['number', "In ms from the recording's start."],
};
const WIDTH: Parameters = { width: ['integer', 'In pixels: 1,000 by default, and at most 8,192.'] };
const EVENTS: Parameters = {
  q: ['string', 'Terms that must all hold, such as `kind:allocation size>1MB heap:1`.'],
  ...RANGE,
  ...WIDTH,
  limit: ['integer', 'How many of the matches in the range to list: 100 by default, and at most 1,000.'],
  after: ['string', "An event's id or a time. Asks for the next match."],
  before: ['string', 'As after, for the previous match.'],
};
const SMOOTH: Parameters = { smooth: ['number', 'From 0 to 10 seconds; 3 by default.'] };
const SIDE: Parameters = { side: ['integer', 'The longest side, reached by taking the nearest texels.'] };

const WORDS: Parameters = { q: ['string', 'Words that must each be in the name, a label, a tag or the id.'] };
const PINNED: Parameters = { pinned: ['integer', '1 lists only those.'] };

const SEARCH: Parameters = {
  ...WORDS,
  ...exactly('app', 'build', 'branch', 'scenario', 'device', 'tag'),
  since: ['string', 'An ISO 8601 date or time.'],
  until: ['string', 'An ISO 8601 date or time.'],
  ...PINNED,
  baseline: ['integer', '1 lists only those.'],
  live: ['integer', '1 lists only those.'],
  ...TRASH,
  ...PAGE,
};
const AUDIT: Parameters = {
  q: ['string', 'Words that must each be in who, the action, the subject or the detail.'],
  retention: ['integer', '0 leaves out what retention did.'],
  ...PAGE,
};
const COMPARISON: Parameters = {
  'base!': ['string', "A recording's id, build:NAME, branch:NAME, commit:ID or baseline."],
  'head!': ['string', 'As base.'],
  ...exactly('app', 'scenario', 'device', 'region'),
  from_frame: ['integer', 'The first frame to compare.'],
  to_frame: ['integer', 'The last.'],
  warmup: ['integer', 'Frames to leave out. By default the server finds where each run settles.'],
  threshold: ['number', 'The smallest change that matters, as a fraction.'],
  floor_ms: ['number', 'The smallest change that matters, as a time.'],
  rules: ['string', '`Rules`, as JSON.'],
  detail: ['integer', '1 adds the distributions.'],
};
const TREND: Parameters = {
  'app!': ['string', 'Must match exactly.'],
  metric: ['string', 'One of those in `TrendSubjects`.'],
  pass: ['string', "A pass's key or name."],
  ...exactly('branch', 'scenario', 'device'),
  builds: ['integer', 'How many of the newest: 200 by default.'],
};
const TRIGGER: Parameters = {
  when: ['string', 'next, work, input or slow.'],
  stream: ['string', 'Any by default.'],
  over: ['number', 'For slow, in ms.'],
  within: ['number', 'How long to wait for the frame, in ms.'],
  time: ['number', "For the draws' pictures, in ms."],
  budget: ['integer', 'In bytes.'],
};

const RECORDING = 'recordings/{recording}';
const STREAM = `${RECORDING}/streams/{stream}`;
const CAPTURE = 'captures/{capture}';
const OUTPUT = `${CAPTURE}/passes/{pass}/outputs/{output}`;

// prettier-ignore
export const OPERATIONS: Operation[] = [
  anyone('getHealth', 'GET /healthz', 'Answers once the server is ready', 'object'),
  anyone('getOpenApi', 'GET openapi.json', 'This description', 'object'),
  read('getPrometheus', 'GET /metrics', "The server's own metrics, for Prometheus", 'text'),
  read('getConnection', 'GET connection', 'How a device reaches this server', 'ConnectionInfo'),
  anyone('getPhoneArrival', 'GET phones', 'Whether this is the port for phones', 'PhoneArrival'),
  admin('openToPhones', 'POST phones', 'Opens the port for phones, and replaces its token if that was revoked', 'PhonePort'),
  anyone('getPhoneCertificate', 'GET phones/framescope.crt', "What a phone installs to trust that port, in PEM", 'certificate'),
  admin('closeToPhones', 'DELETE phones', 'Closes that port, and ends its connections', 'Empty'),
  ingest('openIngest', 'GET ingest', "The agents' protocol"),
  ingest('openHold', 'GET hold', 'Keeps up a server that ends with its last client'),

  anyone('getSession', 'GET session', 'Who the caller is', 'Session'),
  anyone('signIn', 'POST session', "Trades a token for a browser's cookie", 'Session', { takes: 'SignIn' }),
  anyone('signOut', 'DELETE session', "Ends a browser's session", 'Session'),
  admin('listTokens', 'GET tokens', 'Tokens, newest first', 'Token[]'),
  admin('createToken', 'POST tokens', 'Makes a token, and gives its secret once', 'Token', { takes: 'TokenRequest', statuses: [201] }),
  admin('revokeToken', 'DELETE tokens/{token}', 'Revokes a token by id or name, and ends its connections', 'Token'),
  admin('listAudit', 'GET audit', 'Who deleted or changed what, newest first', 'AuditEntry[]', { query: AUDIT }),

  read('listRecordings', 'GET recordings', 'Recordings, newest first. Framescope-Total counts all that match', 'Recording[]', { query: SEARCH }),
  read('listLabels', 'GET labels', 'The values to filter by', 'LabelValues', { query: exactly('app') }),
  read('getRecording', `GET ${RECORDING}`, 'One recording', 'Recording'),
  read('getTimeline', `GET ${RECORDING}/timeline`, 'Queues, threads, cores and refreshes, with the recordings of the same device and time', 'Timeline', { query: { ...RANGE, ...WIDTH } }),
  read('getPacket', `GET ${RECORDING}/timeline/packets/{packet}`, "One packet's passes, waits and latency", 'PacketDetails'),
  read('getFlameGraph', `GET ${RECORDING}/timeline/flame`, "A range's stack samples, as a tree for each thread", 'FlameGraph', { query: { ...RANGE, nodes: ['integer', '20,000 by default, and at most 100,000.'] } }),
  read('searchEvents', `GET ${RECORDING}/timeline/events`, 'Counts, lists and steps through the events that match', 'EventSearch', { query: EVENTS }),
  read('getSummary', `GET ${RECORDING}/summary`, "A recording's figures and its usual frame", 'Summary'),
  write('editRecording', `PATCH ${RECORDING}`, 'Renames, tags, pins or marks as baseline', 'Recording', { takes: 'RecordingEdit' }),
  write('trashRecording', `DELETE ${RECORDING}`, 'Moves a recording to the trash', 'Recording'),
  write('restoreRecording', `POST ${RECORDING}/restore`, 'Brings it back', 'Recording'),
  write('retime', `POST ${RECORDING}/retime`, 'Asks the agent to time every pass again', 'Empty', { statuses: [202] }),
  read('listRecordingNotes', `GET ${RECORDING}/notes`, 'Notes on a recording, its frames and its captures', 'Note[]'),
  write('addRecordingNote', `POST ${RECORDING}/notes`, 'Leaves a note on a recording or a frame', 'Note', { takes: 'RecordingNoteRequest', statuses: [201] }),
  write('deleteNote', 'DELETE notes/{note}', 'Deletes a note: for its author or an admin', 'Empty'),

  read('getFrame', `GET ${STREAM}/frames/{frame}`, 'One frame', 'Frame', { query: SMOOTH }),
  read('getMetrics', `GET ${STREAM}/metrics`, "A frame's metrics", 'Metrics', { query: { frame: ['string', 'The newest by default.'] } }),
  read('getPlot', `GET ${STREAM}/plot`, 'Frame, CPU and GPU time over a range', 'Plot', { query: { ...RANGE, buckets: ['integer', '1,000 by default, and at most 4,096.'] } }),
  read('getBudgets', `GET ${RECORDING}/budgets`, 'Budget lines and changes of presentation', 'Budgets', {
    query: { ...RANGE, buckets: ['integer', '300 by default, and at most 1,024.'] },
  }),
  read('getDiagnosis', `GET ${STREAM}/diagnosis`, 'What holds the frame rate back over a range or in a frame, and the hitches', 'Diagnosis', { query: { ...RANGE, frame: ['integer', 'In place of from and to.'] } }),
  read('getStatistics', `GET ${STREAM}/statistics`, 'Percentiles over a range', 'Statistics', { query: RANGE }),
  read('openLive', `GET ${STREAM}/live`, 'Sends a `LiveMessage` as frames come', undefined, { query: SMOOTH }),
  read('getLanePicture', `GET ${STREAM}/lanes/{lane}/picture`, "A live target's texels", 'bytes', { query: { ...SIDE, level: ['integer', 'From 0.'], layer: ['integer', 'From 0.'], aspect: ['string', 'color, depth or stencil.'] } }),

  read('getCaptureSettings', `GET ${RECORDING}/capture-settings`, 'Whether and within what budget it can be captured', 'CaptureSettings'),
  write('requestCapture', `POST ${RECORDING}/captures`, 'Asks for a frame', 'CaptureSummary', { query: TRIGGER, statuses: [202] }),
  read('listCaptures', 'GET captures', 'Captures, newest first', 'CaptureSummary[]', { query: { ...exactly('recording', 'app'), ...WORDS, ...PINNED, ...TRASH, ...PAGE } }),
  write('importCapture', 'POST captures', 'Stores a capture file', 'CaptureSummary', { takes: 'bytes', statuses: [200, 201], query: { app: ['string', "Replaces the file's."], build: ['string', "Replaces the file's."] } }),
  read('getCapture', `GET ${CAPTURE}`, "A capture's state and counts", 'CaptureSummary'),
  write('editCapture', `PATCH ${CAPTURE}`, 'Pins a capture', 'CaptureSummary', { takes: 'CaptureEdit' }),
  write('trashCapture', `DELETE ${CAPTURE}`, 'Moves a capture to the trash', 'CaptureSummary'),
  write('restoreCapture', `POST ${CAPTURE}/restore`, 'Brings it back', 'CaptureSummary'),
  write('cancelCapture', `POST ${CAPTURE}/cancel`, 'Cancels one that is not stored yet', 'CaptureSummary'),
  read('listCaptureNotes', `GET ${CAPTURE}/notes`, 'Notes on a capture and its draws', 'Note[]'),
  write('addCaptureNote', `POST ${CAPTURE}/notes`, 'Leaves a note on a capture or a draw', 'Note', { takes: 'CaptureNoteRequest', statuses: [201] }),
  read('listCostMaps', `GET ${CAPTURE}/cost-maps`, 'The cost maps saved with a capture, oldest first', 'SavedCostMap[]', { query: { step: ['integer', 'Only those of this step, from 0.'] } }),
  write('saveCostMap', `POST ${CAPTURE}/cost-maps`, "Saves a draw's cost map", 'SavedCostMap', { takes: 'CostMap', statuses: [201] }),
  write('deleteCostMap', `DELETE ${CAPTURE}/cost-maps/{map}`, 'Deletes a cost map: for its author or an admin', 'Empty'),
  read('getCaptureDocument', `GET ${CAPTURE}/document`, 'The whole capture, but for its blobs', 'CaptureDocument'),
  read('getInspection', `GET ${CAPTURE}/inspection`, 'Its passes and draws, with their problems', 'Inspection'),
  read('getCaptureFile', `GET ${CAPTURE}/file`, 'The capture file', 'bytes'),
  read('getBlob', `GET ${CAPTURE}/blobs/{ref}`, "A buffer's or a shader's bytes", 'bytes'),
  read('getBlobs', `GET ${CAPTURE}/blobs`, 'Several blobs, end to end', 'bytes', { query: { 'refs!': ['string', 'Up to 256 refs with commas between, of 16 MiB in all.'] } }),
  read('getPicture', `GET ${CAPTURE}/pictures/{ref}`, 'Raw texels, with their layout in Framescope-Picture', 'bytes', { query: SIDE }),
  read('getChanges', `GET ${OUTPUT}/changes`, 'What each draw changed', 'PassChanges'),
  read('getTexelHistory', `GET ${OUTPUT}/history`, "One texel's values through a pass", 'TexelHistory', { query: { 'x!': ['integer', 'From the left.'], 'y!': ['integer', 'From the top.'] } }),
  read('compareCaptures', `GET ${CAPTURE}/diff/{head}`, "Two captures' passes and draws, aligned", 'CaptureDiff'),
  read('compareDraws', `GET ${CAPTURE}/diff/{head}/draws`, 'How two draws differ', 'DrawDiff', { query: { base: ['integer', 'A step, from 0.'], head: ['integer', 'A step, from 0.'] } }),
  read('translateShader', 'POST shaders/translation', 'Turns desktop GLSL into GLSL ES 3.00. It changes nothing', 'ShaderTranslation', { takes: 'ShaderTranslationRequest' }),

  read('compare', 'GET compare', 'Compares two recordings or builds', 'Comparison', { query: COMPARISON }),
  read('compareWithRules', 'POST compare', 'The same, asked in a body. It changes nothing', 'Comparison', { takes: 'CompareRequest' }),
  read('listAcceptances', 'GET acceptances', 'Regressions that were intended', 'Acceptance[]', { query: exactly('app', 'build') }),
  write('accept', 'POST acceptances', 'Accepts a regression, with a reason', 'Acceptance', { takes: 'AcceptanceRequest', statuses: [201] }),
  write('withdrawAcceptance', 'DELETE acceptances/{acceptance}', 'Withdraws one', 'Acceptance'),
  read('listRenames', 'GET renames', 'Passes that were declared renamed', 'Rename[]', { query: exactly('app') }),
  write('declareRename', 'POST renames', 'Declares that two names are one pass', 'Rename', { takes: 'RenameRequest', statuses: [201] }),
  write('removeRename', 'DELETE renames/{rename}', 'Takes that back', 'Rename'),
  read('listTrendSubjects', 'GET trends/subjects', 'What there are trends of', 'TrendSubjects', { query: { 'app!': ['string', 'Must match exactly.'] } }),
  read('getTrends', 'GET trends', 'A metric or a pass across builds', 'Trends', { query: TREND }),

  read('getStorage', 'GET storage', 'What uses the space', 'Usage'),
  admin('sweep', 'POST storage/sweep', 'Applies retention and collects blobs now', 'Sweep'),
  admin('emptyTrash', 'DELETE trash', 'Deletes what is in the trash, for good', 'Sweep'),
  admin('verify', 'POST verify', 'Reads every stored byte, and names any damage', 'Verification'),
  admin('getBackup', 'GET backup', 'One file that holds the whole archive', 'bytes'),
];
