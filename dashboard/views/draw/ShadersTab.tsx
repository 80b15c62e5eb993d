// A draw's shader code, with its own uniforms and inputs marked, and their values on hover.
import { openSearchPanel } from '@codemirror/search';
import { EditorView } from '@codemirror/view';
import { useQuery, useQueryClient } from '@tanstack/react-query';
import {
  useEffect,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
  type MouseEvent,
  type ReactNode,
} from 'react';
import type { CaptureModel } from '../../client/capture-model';
import type { Attribute, Shader } from '../../client/capture-types';
import { formatComponent } from '../../client/components';
import { formatBytes, plural } from '../../client/format';
import { inputSubject, showing } from '../../client/picture-address';
import { elementCount, readElement } from '../../client/uniforms';
import { identifierOf, lineNumbers, mentions } from '../../client/uniforms-shader';
import { whyNoBackend } from '../../replay/apis';
import { shaderEdit } from '../../replay/editing';
import type { Point } from '../../timeline/gestures';
import { useViewed, useViewer } from '../capture/viewer';
import { Choice } from '../controls/Choice';
import { IconButton } from '../controls/Icon';
import { Tooltip } from '../controls/Tooltip';
import { attributeFormat } from '../geometry/GeometryTab';
import { replaying } from '../replay/queries';
import { draftKey } from '../replay/replayer';
import { ShaderEditor } from '../replay/ShaderEditor';
import { announceFailure, copy } from '../shell/Toast';
import { FIXED, loadBlob, loadSource } from './bytes';
import { describeImage, isEs, stageNames } from './describe';
import { InputPicture, textureName } from './InputsTab';
import { Pending, type TabProps } from './parts';
import { formatSpot, parseSpot, toTab } from './place';
import { markShader, shaderExtensions, type Mark } from './shader-editor';
import { useUniforms, type BlockValues, type ComparedUniform } from './uniform-values';
import { UniformRow } from './UniformsTab';
import './shader.css';

/** Of a structure's members, or an array of samplers, a tooltip shows this many. */
const MOST_IN_TOOLTIP = 4;
/** Ends the stage's name of a module that is kept beside its decompiled code. */
const SPIRV = ' SPIR-V';

/** What an identifier stands for in this draw. Inputs and attributes are places in the draw's lists. */
interface Meaning {
  uniforms: ComparedUniform[];
  inputs: number[];
  attributes: number[];
  inBlock: boolean;
}

const attributesOf = (model: CaptureModel, draw: number): Attribute[] =>
  model.item('geometries', model.frame.draws[draw]!.geometry)?.attributes ?? [];

function meaningsOf(
  model: CaptureModel,
  draw: number,
  { stage, language }: Shader,
  blocks: BlockValues[],
): Map<string, Meaning> {
  const meanings = new Map<string, Meaning>();
  const of = (name?: string, block?: string) => {
    const identifier = identifierOf(name, block);
    // WGSL reaches every member through its block's variable.
    const inBlock = !!block && (language === 'wgsl' ? identifier !== block : !!name?.includes('.'));
    if (!meanings.has(identifier))
      meanings.set(identifier, { uniforms: [], inputs: [], attributes: [], inBlock });
    return meanings.get(identifier)!;
  };
  for (const { layout, uniforms } of blocks) {
    for (const uniform of uniforms) of(uniform.now.field.name, layout?.name).uniforms.push(uniform);
  }
  model.frame.draws[draw]!.inputs.forEach(({ name }, index) => of(name).inputs.push(index));
  if (stage === 'vertex')
    attributesOf(model, draw).forEach(({ name }, index) => of(name).attributes.push(index));
  return meanings;
}

/** For what fits on a line: one texture, or one scalar or vector. */
function shortValue(model: CaptureModel, draw: number, { uniforms, inputs }: Meaning): string | undefined {
  if (inputs.length > 0)
    return inputs.length > 1 ? undefined : textureName(model, model.frame.draws[draw]!.inputs[inputs[0]!]!);
  const now = uniforms.length === 1 && uniforms[0]!.now;
  if (!now || now.field.columns > 1 || elementCount(now) !== 1) return undefined;
  const value = readElement(now, 0);
  return typeof value === 'string'
    ? value
    : value[0]?.map((part) => formatComponent(part, now.field.component)).join(', ');
}

function MeaningCard({ draw, meaning }: { draw: number; meaning: Meaning }): ReactNode {
  const { model } = useViewer();
  const { inputs, attributes } = meaning;
  const uniforms = inputs.length > 0 ? [] : meaning.uniforms;
  const more = Math.max(inputs.length, uniforms.length) - MOST_IN_TOOLTIP;
  return (
    <section className="draw-meaning">
      {inputs.slice(0, MOST_IN_TOOLTIP).map((index) => {
        const input = model.frame.draws[draw]!.inputs[index]!;
        const texture = model.item('textures', input.texture);
        return (
          <div key={index}>
            <InputPicture draw={draw} input={index} side={inputs.length > 1 ? 64 : 176} />
            <h3>{textureName(model, input)}</h3>
            <p className="muted">{texture && describeImage(texture, textureName(model, input))}</p>
          </div>
        );
      })}
      {uniforms.slice(0, MOST_IN_TOOLTIP).map((uniform, index) => (
        <dl key={index}>
          <UniformRow uniform={uniform} brief />
        </dl>
      ))}
      {attributes.map((index) => {
        const attribute = attributesOf(model, draw)[index]!;
        return <p key={index}>{`Attribute ${attribute.location}: ${attributeFormat(attribute)}`}</p>;
      })}
      {more > 0 && <p className="muted">And {more} more. Click to see them all.</p>}
    </section>
  );
}

interface CodeProps {
  draw: number;
  shader: Shader;
  text: string;
  /** Gets the editor, for as long as there is one. */
  onView(view: EditorView | null): void;
  view: EditorView | null;
}

function Code({ draw, shader, text, view, onView }: CodeProps): ReactNode {
  const { model, update } = useViewer();
  const host = useRef<HTMLDivElement>(null);
  const [pointed, setPointed] = useState<{ name: string; at: Point } | null>(null);
  const { data } = useUniforms(draw);
  const wanted = useViewed(({ at }) => parseSpot(at).line);
  const { language = '' } = shader;
  const meanings = useMemo(
    () => meaningsOf(model, draw, shader, data?.blocks ?? []),
    [model, draw, shader, data],
  );

  useEffect(() => {
    const numbers = lineNumbers(text, language, isEs(model));
    const extensions = shaderExtensions(language, numbers, (line) =>
      update({ at: formatSpot({ line }) }, 'line'),
    );
    const editor = new EditorView({ doc: text, extensions, parent: host.current! });
    onView(editor);
    return () => {
      onView(null);
      editor.destroy();
    };
  }, [text, language, model, update, onView]);

  const line =
    view && wanted && wanted >= 1 && wanted <= view.state.doc.lines ? Math.floor(wanted) : undefined;
  useEffect(() => {
    if (!view) return;
    const members = new Set([...meanings].flatMap(([name, { inBlock }]) => (inBlock ? name : [])));
    const seen = new Set<string>();
    const marks = mentions(view.state.doc.toString(), new Set(meanings.keys()), members).map(
      (mention): Mark => {
        const meaning = meanings.get(mention.name)!;
        const value = seen.has(mention.name) ? undefined : shortValue(model, draw, meaning);
        seen.add(mention.name);
        return {
          ...mention,
          kind: meaning.inputs.length ? 'input' : meaning.uniforms.length ? 'uniform' : 'attribute',
          changed: meaning.uniforms.some(({ changed }) => changed.length > 0),
          value,
        };
      },
    );
    view.dispatch({ effects: markShader(view.state, marks, line) });
  }, [view, meanings, line, model, draw]);
  useEffect(() => {
    if (line)
      view?.dispatch({ effects: EditorView.scrollIntoView(view.state.doc.line(line).from, { yMargin: 60 }) });
  }, [view, line]);

  const nameAt = ({ target }: MouseEvent) =>
    (target as Element).closest('.code-mark')?.getAttribute('data-name');
  const follow = (event: MouseEvent) => {
    const name = nameAt(event) ?? '';
    const meaning = meanings.get(name);
    if (!meaning || !getSelection()?.isCollapsed) return;
    if (meaning.inputs.length > 0) update({ inspector: showing(inputSubject(meaning.inputs[0]!)) });
    else if (meaning.uniforms.length > 0) update(toTab('uniforms', name));
    else update(toTab('geometry', '', { attribute: meaning.attributes[0] }));
  };
  const meaning = pointed && meanings.get(pointed.name);
  return (
    <>
      <div
        ref={host}
        className="draw-code"
        onClick={follow}
        onPointerOver={(event) => {
          const name = nameAt(event);
          setPointed(name ? { name, at: { x: event.clientX, y: event.clientY } } : null);
        }}
        onPointerLeave={() => setPointed(null)}
      />
      {meaning && (
        <Tooltip at={pointed.at}>
          <MeaningCard draw={draw} meaning={meaning} />
        </Tooltip>
      )}
    </>
  );
}

/** A plain link would get the server's name for the blob. */
function save(bytes: ArrayBuffer, name: string): void {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function ShadersTab({ draw, setting }: TabProps): ReactNode {
  const viewer = useViewer();
  const { model, update, replayer } = viewer;
  const queries = useQueryClient();
  const [view, setView] = useState<EditorView | null>(null);
  const programRef = model.frame.draws[draw]!.program;
  const program = model.item('programs', programRef);
  const all = program?.shaders ?? [];
  const shaders = all.filter((one) => !all.some(({ stage }) => one.stage === stage + SPIRV));
  const names = stageNames(shaders.map(({ stage }) => stage));
  const chosen = Math.max(0, names.indexOf(setting || 'fragment'));
  const shader = shaders[chosen];
  const readable = !!shader && shader.language !== 'binary' && model.hasBlob(shader.blob);
  const { data: text, error } = useQuery({
    ...FIXED,
    queryKey: ['shader', model.id, shader?.blob],
    enabled: readable,
    queryFn: () => loadSource(queries, model, shader!.blob),
  });
  const index = all.indexOf(shader!);
  const draft = draftKey(programRef, index);
  const editing = useSyncExternalStore(
    replayer.changed.subscribe,
    () => replayer.drafts.has(draft) || !!shaderEdit(replayer.edits, programRef, index),
  );
  if (!shader) {
    return (
      <p className="note muted">
        {model.frame.draws[draw]!.program_name === 'fixed function'
          ? 'This is a fixed-function draw, so it has no shaders. State has its lighting, and Uniforms its matrices.'
          : 'The program supplied no shader code for this step.'}
      </p>
    );
  }

  const size = model.item('blobs', shader.blob)?.size;
  const stage = shader.stage?.replace(/ (original|SPIR-V)$/, '');
  const spirv = all.find((one) => one.stage === stage + SPIRV);
  return (
    <>
      <div className="toolbar draw-toolbar">
        <Choice
          label="Stage"
          value={names[chosen]!}
          options={names.map((name) => ({ value: name, text: name.charAt(0).toUpperCase() + name.slice(1) }))}
          onChange={(name) => update(toTab('shaders', name))}
        />
        {view && text !== undefined && (
          <span className="cluster muted">
            {[shader.language?.toUpperCase(), plural(view.state.doc.lines, 'line')]
              .filter(Boolean)
              .join(' · ')}
            <IconButton icon="search" label="Find in the code" onClick={() => openSearchPanel(view)} />
            <IconButton
              icon="copy"
              label="Copy the code"
              onClick={() => copy(view.state.doc.toString(), 'Code')}
            />
            {!editing && !whyNoBackend(model.capture.api) && (
              <button
                className="button"
                title="Change the code and replay with it. The stored capture never changes"
                onClick={() => {
                  replayer.draft(draft, text);
                  update(replaying(viewer));
                }}
              >
                Edit
              </button>
            )}
          </span>
        )}
        {spirv && model.hasBlob(spirv.blob) && (
          <button
            className="link"
            onClick={() =>
              void loadBlob(queries, model, spirv.blob).then(
                (bytes) => save(bytes, `${program!.name}.${stage}.spv`),
                announceFailure,
              )
            }
          >
            Save SPIR-V
          </button>
        )}
        {shader.language === 'binary' && shader !== spirv && model.hasBlob(shader.blob) && (
          <button
            className="link"
            onClick={() =>
              void loadBlob(queries, model, shader.blob).then(
                (bytes) => save(bytes, `${program!.name}.${stage}.bin`),
                announceFailure,
              )
            }
          >
            Save binary
          </button>
        )}
      </div>
      {!readable ? (
        <p className="note muted">
          {shader === spirv
            ? 'This SPIR-V module could not be decompiled. The capture’s notes say why.'
            : shader.language === 'binary'
              ? `The program gave this shader as a binary${size ? ` of ${formatBytes(size)}` : ''}, so there is no code to show.`
              : 'This shader’s code was not kept.'}
        </p>
      ) : text === undefined ? (
        <Pending error={error} what="the shader" />
      ) : editing ? (
        <ShaderEditor key={draft} draw={draw} shader={index} original={text} view={view} onView={setView} />
      ) : (
        <Code draw={draw} shader={shader} text={text} view={view} onView={setView} />
      )}
    </>
  );
}
