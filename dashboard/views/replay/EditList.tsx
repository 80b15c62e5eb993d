// The user's edits, each with a way back to it and a way to undo it.
import type { ReactNode } from 'react';
import { plural } from '../../client/format';
import { withoutUniforms, withShader } from '../../replay/editing';
import { NO_EDITS, type Edits } from '../../replay/edits';
import { editsReach } from '../../replay/reach';
import { DrawLink } from '../capture/links';
import { useCapture, useViewer } from '../capture/viewer';
import { IconButton } from '../controls/Icon';
import { stageNames } from '../draw/describe';
import { toTab } from '../draw/place';
import { Section } from '../inspector/fields';
import { announce } from '../shell/Toast';
import { replaying, useReplay } from './queries';

export function EditList(): ReactNode {
  const viewer = useViewer();
  const { replayer } = viewer;
  const { model, draw } = useCapture();
  const { edits, status } = useReplay();
  if (edits === NO_EDITS) return null;
  const revert = (to: Edits) => {
    replayer.edit(to);
    announce('Reverted', () => replayer.edit(edits));
  };
  const { draws } = model.frame;
  const end = draws.findLastIndex((_, step) => editsReach(model, edits, step));
  return (
    <Section
      title="Edits"
      tools={
        <button className="button small" onClick={() => revert(NO_EDITS)}>
          Revert all
        </button>
      }
    >
      <ul className="edit-list">
        {edits.shaders.map(({ program, shader }) => {
          const { name, shaders } = model.item('programs', program)!;
          const stage = stageNames(shaders.map((one) => one.stage))[shader]!;
          const user =
            draws[draw]!.program === program ? draw : draws.findIndex((one) => one.program === program);
          return (
            <li key={`${program} ${shader}`}>
              <DrawLink draw={user} to={toTab('shaders', stage)} className="clip">
                The {stage} shader of {name || model.drawName(user)}
              </DrawLink>
              <IconButton
                icon="reset"
                label="Revert this shader"
                onClick={() => revert(withShader(edits, program, shader, null))}
              />
            </li>
          );
        })}
        {[...new Set(edits.uniforms.map(({ step }) => step))].map((step) => (
          <li key={step}>
            <DrawLink draw={step} to={toTab('uniforms')} className="clip">
              {plural(edits.uniforms.filter((edit) => edit.step === step).length, 'number')} in the uniforms
              of {model.drawName(step)}
            </DrawLink>
            <IconButton
              icon="reset"
              label="Revert these uniforms"
              onClick={() => revert(withoutUniforms(edits, step))}
            />
          </li>
        ))}
      </ul>
      {end >= 0 && end !== draw && (
        <p>
          <DrawLink draw={end} to={replaying(viewer)}>
            See them{' '}
            {end === draws.length - 1 ? 'in the finished frame' : `in ${model.passName(model.passOf(end))}`}
          </DrawLink>
        </p>
      )}
      <p className="muted">
        {status.is === 'ready' ? 'They last until you reload.' : 'They show only while replay is on.'} The
        stored capture never changes.
      </p>
    </Section>
  );
}
