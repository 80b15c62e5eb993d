// Notes in a strip below the picture, for when there are too many to lie over it.
import { useEffect, useRef, type ReactNode } from 'react';

/** It grows but does not shrink, or the picture would jump at each step, as notes come and go. */
export function DockedNotes({ children }: { children: ReactNode }): ReactNode {
  const strip = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = strip.current!;
    let [width, tallest] = [0, 0];
    const observer = new ResizeObserver(([entry]) => {
      const box = entry!.contentRect;
      tallest = box.width === width ? Math.max(tallest, box.height) : box.height;
      width = box.width;
      element.parentElement!.style.setProperty('--tallest', `${tallest}px`);
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <div className="docked-notes">
      <div ref={strip} className="picture-notes">
        {children}
      </div>
    </div>
  );
}
