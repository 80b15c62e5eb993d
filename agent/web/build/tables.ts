// Derives wire/tables.generated.ts from the schemas, so that the agent has no second copy of them.
// flatc's own TypeScript would be several times the size of the whole agent.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ByteBuffer } from 'flatbuffers';
import { Scalar } from '../wire/table';

/** `BaseType` of FlatBuffers' reflection.fbs. */
const enum Base {
  UnionType = 1,
  Bool,
  Byte,
  UByte,
  Short,
  UShort,
  Int,
  UInt,
  Long,
  ULong,
  Double = 12,
  String,
  Vector,
  Object,
  Union,
}

const SCALARS: Record<number, number> = {
  [Base.UnionType]: 1,
  [Base.Bool]: 1 | Scalar.Bool,
  [Base.Byte]: 1 | Scalar.Signed,
  [Base.UByte]: 1,
  [Base.Short]: 2 | Scalar.Signed,
  [Base.UShort]: 2,
  [Base.Int]: 4 | Scalar.Signed,
  [Base.UInt]: 4,
  [Base.Long]: 8 | Scalar.Signed,
  [Base.ULong]: 8,
  [Base.Double]: 8 | Scalar.Double,
};

/** By table, the field from which on a page has nothing to say. Leaving them out makes its script smaller. */
const FIRST_UNSENT: Record<string, string> = { PassTier: 'switches' };

interface Field {
  name: string;
  id: number;
  base: Base;
  element: Base;
  /** Of its object or enum, or -1. */
  index: number;
  initial: number;
  comment: string;
}

interface Schema {
  /** `structBytes` is 0 for a table. */
  objects: { name: string; fields: Field[]; structBytes: number }[];
  enums: { name: string; values: [string, bigint][] }[];
  identifier: string;
}

/** Reads a binary schema. The numbers are the ids of reflection.fbs's fields. */
function readSchema(bytes: Uint8Array, prefix: string): Schema {
  const buffer = new ByteBuffer(bytes);
  const field = <Value>(table: number, id: number, read: (at: number) => Value, absent: Value): Value => {
    const offset = buffer.__offset(table, 4 + 2 * id);
    return offset ? read(table + offset) : absent;
  };
  const text = (table: number, id: number) => field(table, id, (at) => buffer.__string(at) as string, '');
  const byte = (table: number, id: number) => field(table, id, (at) => buffer.readUint8(at), 0);
  const long = (table: number, id: number) => field(table, id, (at) => buffer.readInt64(at), 0n);
  const items = (table: number, id: number) =>
    field(
      table,
      id,
      (at) => Array.from({ length: buffer.__vector_len(at) }, (_, index) => buffer.__vector(at) + 4 * index),
      [],
    );
  const tables = (table: number, id: number) => items(table, id).map((at) => buffer.__indirect(at));
  const nameOf = (table: number) => prefix + text(table, 0).split('.').pop();
  const readField = (table: number): Field => {
    const type = field(table, 1, (at) => buffer.__indirect(at), 0);
    return {
      name: text(table, 0),
      id: field(table, 2, (at) => buffer.readUint16(at), 0),
      base: byte(type, 0),
      element: byte(type, 1),
      index: field(type, 2, (at) => buffer.readInt32(at), -1),
      comment: items(table, 10)
        .map((at) => buffer.__string(at))
        .join(''),
      initial: Number(long(table, 4)) || field(table, 5, (at) => buffer.readFloat64(at), 0),
    };
  };

  const root = buffer.__indirect(0);
  return {
    objects: tables(root, 0).map((object) => ({
      name: nameOf(object),
      fields: tables(object, 1)
        .map(readField)
        .sort((a, b) => a.id - b.id),
      structBytes: byte(object, 2) && field(object, 4, (at) => buffer.readInt32(at), 0),
    })),
    enums: tables(root, 1).map((each) => ({
      name: nameOf(each),
      values: tables(each, 1).map((value) => [text(value, 0), long(value, 1)]),
    })),
    identifier: text(root, 2),
  };
}

/** As facts.fbs has them: two vectors or more, of anything but tables and strings, and nothing else. */
const isColumns = ({ objects }: Schema, index: number): boolean =>
  objects[index].fields.length > 1 &&
  objects[index].fields.every(
    (field) =>
      field.base === Base.Vector &&
      (field.element === Base.Object ? objects[field.index].structBytes : field.element !== Base.String),
  );

/** Declares each object after those that it refers to. */
function declare(schema: Schema): string[] {
  const { objects, enums } = schema;
  const lines = enums.map(
    ({ name, values }) =>
      `export const enum ${name} { ${values.map((pair) => pair.join(' = ')).join(', ')} }`,
  );
  const declared = new Set<number>();

  const describe = (base: Base, field: Field): [descriptor: string, type: string] => {
    if (base === Base.String) return ['0', 'string'];
    if (base === Base.Union) return ['member', 'Member'];
    if (base === Base.Vector) {
      const [descriptor, type] = describe(field.element, field);
      if (field.element === Base.Object || field.element === Base.String) {
        return [`[${descriptor}]`, `readonly ${type}[]`];
      }
      return [`[${descriptor}]`, `ArrayLike<${type}> & Iterable<${type}>`];
    }
    if (base === Base.Object) {
      const { name, structBytes } = declareObject(field.index);
      return [structBytes ? `[${name}, ${structBytes}]` : name, name];
    }
    if (!SCALARS[base] || field.initial !== (field.initial << Scalar.DefaultShift) >> Scalar.DefaultShift) {
      throw new Error(`wire/table.ts cannot describe the type or the default of ${field.name}`);
    }
    const isLong = base === Base.Long || base === Base.ULong;
    const type = base === Base.Bool ? 'boolean' : isLong ? 'Long' : 'number';
    const delta = /^\s*Delta\./.test(field.comment) ? Scalar.Delta : 0;
    return [String(SCALARS[base] | delta | (field.initial << Scalar.DefaultShift)), type];
  };

  const declareObject = (index: number) => {
    const { name, structBytes } = objects[index];
    const unsent = objects[index].fields.findIndex((field) => field.name === FIRST_UNSENT[name]);
    const fields = objects[index].fields.slice(0, unsent < 0 ? undefined : unsent);
    if (declared.has(index)) return objects[index];
    declared.add(index);
    const packedBytes = fields.reduce((sum, { base }) => sum + (SCALARS[base] & Scalar.SizeMask), 0);
    if (structBytes && (structBytes !== packedBytes || structBytes % 8)) {
      throw new Error(`the writer needs struct ${name} to be unpadded scalars, and a multiple of 8 bytes`);
    }
    const described = fields.map((field) => [field.name, ...describe(field.base, field)]);
    const descriptor = `{ ${described.map(([field, type]) => `${field}: ${type}`).join(', ')} }`;
    const members = described
      .map(([field, type, value]) => `${field}?: ${type === '[1]' ? 'Uint8Array | number[]' : value}`)
      .join('; ');
    lines.push(`export const enum ${name}Slot { ${fields.map((field) => field.name).join(', ')} }`);
    // A table with a union is a function of the member, so that a bundle keeps only those that it uses.
    if (fields.some(({ base }) => base === Base.Union)) {
      lines.push(
        `export type ${name}<Member> = { ${members} };`,
        `export const ${name} = <Member>(member: Table<Member>): Table<${name}<Member>> => (${descriptor});`,
      );
    } else if (isColumns(schema, index)) {
      const row = fields.map((field) => {
        const [, type] = describe(field.element, field);
        return `${field.name}: ${/^\s*Packed\b/.test(field.comment) ? `${type}[]` : `${type} | never[]`}`;
      });
      lines.push(
        `export type ${name} = readonly ArrayLike<unknown>[];`,
        `export const ${name}: Columns<[${row.join(', ')}]> = [${described.map(([, type]) => type).join(', ')}];`,
      );
    } else {
      lines.push(
        `export type ${name} = { ${members} };`,
        `export const ${name}: Table<${name}> = ${descriptor};`,
      );
    }
    return objects[index];
  };

  objects.forEach((_, index) => declareObject(index));
  return lines;
}

/** The numbers of protocol.h, without their k. */
function constantsOf(header: string): string[] {
  return [...header.matchAll(/constexpr \S+ k(\w+) = (\d+)U?L*(?: << (\d+))?;/g)].map(
    ([, name, value, shift]) => `${name} = ${Number(value) * 2 ** Number(shift ?? 0)}`,
  );
}

/** `root` is the package's folder. Several builds may run at once. */
export function writeTables(root: string): void {
  const schemas = join(root, '../../schema');
  const folder = mkdtempSync(join(tmpdir(), 'framescope-tables-'));
  const compile = (name: string, prefix: string) => {
    execFileSync('flatc', ['--binary', '--schema', '--bfbs-comments', '-o', folder, `${name}.fbs`], {
      cwd: schemas,
    });
    return readSchema(readFileSync(join(folder, `${name}.bfbs`)), prefix);
  };
  let wire: Schema, capture: Schema;
  try {
    [wire, capture] = [compile('wire', ''), compile('capture', 'Captured')];
  } finally {
    rmSync(folder, { recursive: true });
  }

  const constants = constantsOf(readFileSync(join(schemas, 'protocol.h'), 'utf8'));
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const text = [
    '// Made from schema/ by build/tables.ts. The names of capture.fbs have the prefix Captured.',
    "import type { Columns, Long, Table } from './table';",
    `export const enum Agent { Name = 'framescope-web ${version}' }`,
    `export const enum Protocol { FileIdentifier = ${Buffer.from(wire.identifier).readUInt32LE()}, ${constants.join(', ')} }`,
    ...declare(wire),
    ...declare(capture),
    '',
  ].join('\n');

  const file = join(root, 'wire/tables.generated.ts');
  if (existsSync(file) && readFileSync(file, 'utf8') === text) return;
  writeFileSync(`${file}.${process.pid}`, text);
  renameSync(`${file}.${process.pid}`, file);
}
