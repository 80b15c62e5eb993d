// What a device needs to reach a server, written for a shell, for C, and as a link for a phone.
import { formatCommand } from './format';

/** An empty text is left out. Each name is a field of framescope_options, and the end of a variable's name. */
export type DeviceSettings = Record<'server' | 'token' | 'fingerprint' | 'app' | 'device', string>;

const NAMES = ['server', 'token', 'fingerprint', 'app', 'device'] as const;

const given = (settings: DeviceSettings) => NAMES.filter((name) => settings[name]);

const assignment = (name: keyof DeviceSettings, value: string) =>
  `FRAMESCOPE_${name.toUpperCase()}=${formatCommand([value])}`;

/** The token goes in the environment, since any user of a machine can list its programs' arguments. */
export function runCommand(settings: DeviceSettings): string {
  const flags = given(settings)
    .filter((name) => name !== 'token')
    .flatMap((name) =>
      settings[name].startsWith('-') ? `--${name}=${settings[name]}` : [`--${name}`, settings[name]],
    );
  const command = formatCommand(['framescope', 'run', ...flags, '--', './your-program']);
  return settings.token ? `${assignment('token', settings.token)} ${command}` : command;
}

export const environmentLines = (settings: DeviceSettings): string =>
  given(settings)
    .map((name) => `export ${assignment(name, settings[name])}`)
    .join('\n');

/** UTF-8 whatever the source file's encoding. Octal, since a hex escape would swallow a digit after it. */
export function cString(text: string): string {
  const characters = [...new TextEncoder().encode(text)].map((byte, index, bytes) => {
    const character = String.fromCharCode(byte);
    if (byte < 0x20 || byte > 0x7e) return `\\${byte.toString(8).padStart(3, '0')}`;
    const trigraph = character === '?' && bytes[index - 1] === byte;
    return trigraph || character === '"' || character === '\\' ? `\\${character}` : character;
  });
  return `"${characters.join('')}"`;
}

export const cSnippet = (settings: DeviceSettings): string =>
  [
    '#include <framescope.h>',
    '',
    // No initialiser that leaves fields out passes -Wextra in both C and C++.
    'static framescope_options options;',
    'options.struct_size = sizeof options;',
    ...given(settings).map((name) => `options.${name} = ${cString(settings[name])};`),
    'framescope_recording* recording = framescope_start(&options);',
    '/* It connects at its first pass or present. */',
  ].join('\n');

/** A browser sends no fragment to a server, so no log holds the token. */
export function phoneLink(settings: DeviceSettings): string {
  const { server, token } = settings;
  // Without one, the phone signs in and the server tells it the fingerprint.
  const rest = given(settings).filter((name) => name !== 'server' && (token || name !== 'fingerprint'));
  const values = new URLSearchParams(rest.map((name) => [name, settings[name]])).toString();
  return `${server}/connect${values && (token ? '#' : '?')}${values}`;
}

/** The server is where the link led, so that a link cannot send a device's frames elsewhere. */
export function readPhoneLink(server: string, fragment: string): DeviceSettings {
  const values = new URLSearchParams(fragment.replace(/^#/, ''));
  const read = (name: string) => plainText(values.get(name) ?? '');
  return {
    server,
    token: read('token'),
    fingerprint: read('fingerprint'),
    app: read('app'),
    device: read('device'),
  };
}

/** A terminal acts on control characters as they are pasted, quoted or not. */
export const plainText = (text: string): string => text.replace(/\p{Cc}/gu, '');
