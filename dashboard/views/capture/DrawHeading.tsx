// The chosen draw's name and place, above its details.
import type { ReactNode } from 'react';
import { whatItDrew } from '../../client/capture-describe';
import { exactTerm, programName } from '../../client/capture-search';
import { plural } from '../../client/format';
import { Icon } from '../controls/Icon';
import { Program } from '../scope/marks';
import { PassLink, ViewLink } from './links';
import { useCapture } from './viewer';

export function DrawHeading(): ReactNode {
  const { model, draw, pass } = useCapture();
  const program = programName(model, model.frame.draws[draw]!);
  const faults = model.findings(draw)?.filter(({ fault }) => fault).length;
  return (
    <header className="side-heading">
      <h2 className="clip">{model.drawName(draw)}</h2>
      {!!faults && (
        <ViewLink to={{ detail: 'geometry' }} className="badge offline">
          <Icon name="warning" /> {plural(faults, 'fault')}
        </ViewLink>
      )}
      <p className="clip muted">
        {whatItDrew(model, draw)} in <PassLink pass={pass} />
        {program && (
          <>
            {' with '}
            <ViewLink to={{ search: exactTerm('program', program) }} title="Find this program's draws">
              <Program name={program} />
            </ViewLink>
          </>
        )}
      </p>
    </header>
  );
}
