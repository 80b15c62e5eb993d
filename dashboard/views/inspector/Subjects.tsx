// The row of what a draw wrote and read. When it is too long, arrows at its ends lead to the rest.
import { Fragment, useEffect, useRef, useState, type ReactNode } from 'react';
import type { Subject } from '../../client/picture-subjects';
import { IconButton } from '../controls/Icon';

interface SubjectsProps {
  subjects: Subject[];
  chosen: Subject | undefined;
  titleOf(subject: Subject): string | undefined;
  onChoose(subject: Subject): void;
}

export function Subjects({ subjects, chosen, titleOf, onChoose }: SubjectsProps): ReactNode {
  const row = useRef<HTMLDivElement>(null);
  const [moreBefore, setMoreBefore] = useState(false);
  const [moreAfter, setMoreAfter] = useState(false);
  const measure = ({ scrollLeft, scrollWidth, clientWidth }: HTMLElement) => {
    setMoreBefore(scrollLeft > 1);
    setMoreAfter(scrollLeft + clientWidth < scrollWidth - 1);
  };
  useEffect(() => {
    const list = row.current!;
    const sizes = new ResizeObserver(() => measure(list));
    sizes.observe(list);
    return () => sizes.disconnect();
  }, [subjects]);
  useEffect(() => {
    const list = row.current!;
    const { offsetLeft = 0, offsetWidth = 0 } = list.querySelector<HTMLElement>('[aria-pressed=true]') ?? {};
    // The arrows lie over the row's ends.
    const margin = parseFloat(getComputedStyle(list).scrollPaddingLeft);
    list.scrollLeft = Math.min(
      offsetLeft - margin,
      Math.max(list.scrollLeft, offsetLeft + offsetWidth + margin - list.clientWidth),
    );
  }, [chosen?.id]);
  const turn = (by: number) => () => row.current!.scrollBy(by * 0.6 * row.current!.clientWidth, 0);

  const wordOf = (subject?: Subject) => subject && (subject.kind === 'output' ? 'Writes' : 'Reads');
  return (
    <div className="subjects-frame">
      <div
        ref={row}
        className="subjects"
        role="group"
        aria-label="What to show"
        onWheel={(event) => (event.currentTarget.scrollLeft += event.deltaY)}
        onScroll={(event) => measure(event.currentTarget)}
      >
        {subjects.map((subject, at) => (
          <Fragment key={subject.id}>
            {wordOf(subject) !== wordOf(subjects[at - 1]) && <span className="muted">{wordOf(subject)}</span>}
            <button
              className="clip"
              aria-pressed={subject === chosen}
              title={titleOf(subject)}
              onClick={() => onChoose(subject)}
            >
              {subject.name}
            </button>
          </Fragment>
        ))}
      </div>
      {moreBefore && (
        <span className="subjects-more" data-end="left">
          <IconButton icon="previous" label="Earlier outputs and inputs" onClick={turn(-1)} />
        </span>
      )}
      {moreAfter && (
        <span className="subjects-more" data-end="right">
          <IconButton icon="next" label="More outputs and inputs" onClick={turn(1)} />
        </span>
      )}
    </div>
  );
}
