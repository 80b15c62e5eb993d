// What the server found wrong with a draw's vertices, each linked to its place.
import type { ReactNode } from 'react';
import type { Finding } from '../../client/capture-types';
import { ViewLink } from '../capture/links';
import { useViewer } from '../capture/viewer';
import { Icon } from '../controls/Icon';
import { toTab } from '../draw/place';

function placeOf({ kind, attribute, range, element, instance }: Finding) {
  const spot = { attribute: attribute ?? undefined };
  if (kind === 'overlap') return { words: 'See the layout', to: toTab('geometry', '', spot) };
  const place = { range: range || undefined, instance: instance || undefined, element: element ?? 0 };
  return {
    words: kind === 'constant' ? 'See the values' : 'Go to it',
    to: toTab('vertices', '', { ...spot, ...place }),
  };
}

export function Findings({
  draw,
  only = () => true,
}: {
  draw: number;
  only?(finding: Finding): boolean;
}): ReactNode {
  const findings = useViewer().model.findings(draw)?.filter(only);
  if (!findings?.length) return null;
  return (
    <ul className="findings" aria-label="Findings">
      {findings
        .toSorted((a, b) => Number(b.fault) - Number(a.fault))
        .map((finding, index) => {
          const { words, to } = placeOf(finding);
          return (
            <li key={index} data-fault={finding.fault}>
              <Icon name={finding.fault ? 'warning' : 'info'} />
              <span>
                <b>{finding.fault ? 'Fault:' : 'Hint:'}</b> {finding.text}{' '}
                <ViewLink to={to}>{words}</ViewLink>
              </span>
            </li>
          );
        })}
    </ul>
  );
}
