// A short message that comes and goes, and the copying that most often causes one.
import { useEffect, useState, type ReactNode } from 'react';
import { Signal } from '../../client/signal';

const SHOWN_MS = 3000;
const announced = new Signal<[string]>();

export const announce = (text: string): void => announced.emit(text);

export function copy(text: string, what: string): void {
  Promise.resolve()
    .then(() => navigator.clipboard.writeText(text))
    .then(
      () => announce(`${what} copied`),
      () => announce('The browser does not let this page copy. Select the text and copy it by hand.'),
    );
}

export function Toast(): ReactNode {
  const [message, setMessage] = useState<{ text: string } | null>(null);
  useEffect(() => announced.subscribe((text) => setMessage({ text })), []);
  useEffect(() => {
    const timer = setTimeout(() => setMessage(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [message]);
  return <div role="status">{message && <div className="toast">{message.text}</div>}</div>;
}
