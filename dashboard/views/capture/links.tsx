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
  children?: ReactNode;
}

/** A link to any change of the view. */
export function ViewLink({
  to = {},
  wholePass,
  className,
  title,
  children,
}: LinkProps & { wholePass?: boolean }): ReactNode {
  const viewer = useViewer();
  const mine = useRef<Peek | null>(null);
  const peek = (at: Point) => {
    const output = to.subject?.kind === 'output' ? to.subject.output : undefined;
    if (typeof to.draw === 'number') viewer.peek((mine.current = { draw: to.draw, at, wholePass, output }));
  };
  const leave = () => viewer.peeking === mine.current && viewer.peek(null);
  useEffect(() => () => void (viewer.peeking === mine.current && viewer.peek(null)), [viewer]);

  const follow = (event: MouseEvent<HTMLAnchorElement>) => {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    leave();
    viewer.update(to);
  };
  return (
    <a
      href={viewer.href(to)}
      className={className}
      title={title}
      onClick={follow}
      onPointerEnter={(event) => {
        // The view may have moved on since the last render, and a copied link should follow it.
        event.currentTarget.href = viewer.href(to);
        if (event.pointerType !== 'touch') peek({ x: event.clientX, y: event.clientY });
      }}
      onPointerLeave={leave}
      onFocus={({ currentTarget }) => {
        const { right, bottom } = currentTarget.getBoundingClientRect();
        if (currentTarget.matches(':focus-visible')) peek({ x: right, y: bottom });
      }}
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
  const output = model.frame.passes[pass]?.outputs.findIndex((written) => written.target === target) ?? -1;
  const subject = output < 0 ? {} : ({ subject: { kind: 'output', output } } as const);
  return (
    <ViewLink to={{ draw: Math.max(0, model.lastDraw(pass)), ...subject, ...to }} wholePass {...rest}>
      {children ?? model.passName(pass)}
    </ViewLink>
  );
}
