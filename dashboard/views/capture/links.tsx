// Links within a capture. Each goes to what it names, and peeks at a draw's picture while it is pointed at.
import { useEffect, useRef, type MouseEvent, type ReactNode } from 'react';
import type { CaptureState } from '../../client/capture-address';
import type { Point } from '../../timeline/gestures';
import { useViewer, type Peek } from './viewer';

interface LinkProps {
  /** What else following it changes. */
  to?: Partial<CaptureState>;
  className?: string;
  title?: string;
  /** It leads to what is on view. */
  current?: boolean;
  /** It is a row of the list of draws: the arrows reach it in place of Tab, and its peek goes beside the list. */
  inList?: boolean;
  children?: ReactNode;
}

/** A link to any change of the view. With `output`, it shows that output of the draw that it goes to. */
export function ViewLink(props: LinkProps & Pick<Peek, 'wholePass' | 'output'>): ReactNode {
  const { to = {}, wholePass, output, className, title, current, inList, children } = props;
  const viewer = useViewer();
  const mine = useRef<Peek | null>(null);
  const draw = to.draw ?? null;
  const change = () => (draw === null ? to : { ...viewer.showing(draw, output), ...to });
  const peek = (link: Element, pointer?: Point) => {
    const { right, top, bottom } = link.getBoundingClientRect();
    const at = inList ? { x: right - 8, y: top } : (pointer ?? { x: right, y: bottom });
    // The chosen draw's picture is on view already, and a peek would cover it.
    if (draw !== null)
      viewer.peek((mine.current = { draw, at: current ? null : at, beside: inList, wholePass, output }));
  };
  const leave = () => viewer.peeking === mine.current && viewer.peek(null);
  useEffect(() => () => void (viewer.peeking === mine.current && viewer.peek(null)), [viewer]);

  const follow = (event: MouseEvent<HTMLAnchorElement>) => {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    leave();
    // A link that kept the focus would show a ring, and peek, at the next arrow key.
    if (event.detail > 0) event.currentTarget.blur();
    viewer.update(change());
  };
  return (
    <a
      href={viewer.href(change())}
      className={className}
      title={title}
      aria-current={current || undefined}
      tabIndex={inList ? -1 : undefined}
      onClick={follow}
      onPointerMove={({ currentTarget, pointerType, clientX, clientY }) => {
        // Unlike entering, moving is never caused by a list that scrolls under a resting pointer.
        if (pointerType === 'touch' || (mine.current && viewer.peeking === mine.current)) return;
        // The view may have moved on since the last render, and a copied link should follow it.
        currentTarget.href = viewer.href(change());
        peek(currentTarget, { x: clientX, y: clientY });
      }}
      onPointerLeave={leave}
      onFocus={({ currentTarget }) => currentTarget.matches(':focus-visible') && peek(currentTarget)}
      onBlur={leave}
    >
      {children}
    </a>
  );
}

/** Without children, it gives the draw's name. */
export function DrawLink({ draw, to, children, ...rest }: LinkProps & { draw: number }): ReactNode {
  const { model } = useViewer();
  return (
    <ViewLink to={{ draw, ...to }} {...rest}>
      {children ?? model.drawName(draw)}
    </ViewLink>
  );
}

/** Chooses the pass's last draw, and with `target` shows that output of it. */
export function PassLink({
  pass,
  target,
  to,
  children,
  ...rest
}: LinkProps & { pass: number; target?: number }): ReactNode {
  const { model } = useViewer();
  const { outputs = [], draw_count = 0 } = model.frame.passes[pass] ?? {};
  const output = outputs.findIndex((written) => written.target === target);
  const content = children ?? model.passName(pass);
  if (draw_count === 0) return <span className={rest.className}>{content}</span>;
  return (
    <ViewLink
      to={{ draw: model.lastDraw(pass), ...to }}
      output={output < 0 ? undefined : output}
      wholePass
      {...rest}
    >
      {content}
    </ViewLink>
  );
}
