// Opens capture files on any page: by button or key, by drag and drop, and by ?file= in the address.
import { useQueryClient } from '@tanstack/react-query';
import { useCallback, useEffect, useRef, useState, type ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { captureAddress } from '../../client/capture-address';
import { CAPTURE_EXTENSION, download, importFile, sameOriginAddress } from '../../client/capture-file';
import { formatBytes, sentence } from '../../client/format';
import { Signal } from '../../client/signal';
import { useDenial } from '../access/session';
import { Dialog } from '../controls/Dialog';
import { Icon } from '../controls/Icon';
import { Meter } from '../controls/Message';
import { MODIFIER, useActions } from '../shell/actions';
import { go } from '../shell/navigation';
import { announce } from '../shell/Toast';

const chooserWanted = new Signal();
export const chooseFile = (): void => chooserWanted.emit();

export function OpenButton(): ReactNode {
  const denial = useDenial('write');
  return (
    <button
      className="button"
      aria-label="Open a capture"
      title={denial ?? `Open a capture file (${MODIFIER}+O)`}
      disabled={!!denial}
      onClick={chooseFile}
    >
      <Icon name="open" /> <span className="wide-only">Open a capture</span>
    </button>
  );
}

interface Opening {
  name: string;
  stage: string;
  share: number | null;
  refusal?: string;
}

/** Whether files are being dragged over the window. */
function useDrop(onDrop: (files: File[]) => void): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    // Each element that the drag enters is entered before the last is left.
    let depth = 0;
    for (const [name, change] of [
      ['dragenter', 1],
      ['dragover', 0],
      ['dragleave', -1],
      ['drop', -Infinity],
    ] as const) {
      const handle = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        depth = Math.max(0, depth + change);
        setOver(depth > 0);
        if (name === 'drop') onDrop([...event.dataTransfer.files]);
      };
      window.addEventListener(name, handle, { signal: listening.signal });
    }
    return () => listening.abort();
  }, [onDrop]);
  return over;
}

export function FileOpener(): ReactNode {
  const queries = useQueryClient();
  const denial = useDenial('write');
  const chooser = useRef<HTMLInputElement>(null);
  const work = useRef<AbortController>(null);
  const [opening, setOpening] = useState<Opening | null>(null);

  /** A text is an address. Of several, the last is shown. */
  const open = useCallback(
    async (sources: (File | string)[]) => {
      if (sources.length === 0) return;
      work.current?.abort();
      const { signal } = (work.current = new AbortController());
      let id = '';
      for (const source of sources) {
        const name = typeof source === 'string' ? source : source.name;
        const show = (stage: string, share: number | null) =>
          signal.aborted || setOpening({ name, stage, share });
        const moving = (verb: string) => (done: number, total: number | null) =>
          done === total
            ? show('Checking it', null)
            : show(
                `${verb} ${formatBytes(done)}${total ? ` of ${formatBytes(total)}` : ''}`,
                total && done / total,
              );
        try {
          if (denial) throw new Error(`Opening a file adds it to the archive. ${denial}`);
          show('Reading it', null);
          const file =
            typeof source === 'string'
              ? await download(sameOriginAddress(source, document.baseURI), moving('Fetched'), signal)
              : source;
          ({ id } = await importFile(file, moving('Sent'), signal));
        } catch (error) {
          if (!signal.aborted)
            setOpening({ name, stage: '', share: null, refusal: sentence((error as Error).message) });
          return;
        }
        void queries.invalidateQueries({ queryKey: ['captures'] });
      }
      setOpening(null);
      announce(
        `${sources.length > 1 ? `${sources.length} captures are` : 'The capture is'} now in this server's archive`,
      );
      go(captureAddress(id), typeof sources[0] === 'string');
    },
    [queries, denial],
  );
  const close = () => {
    work.current?.abort();
    setOpening(null);
  };
  const dragging = useDrop(open);

  useEffect(
    () => chooserWanted.subscribe(() => (denial ? announce(denial) : chooser.current?.click())),
    [denial],
  );
  useEffect(() => {
    const url = new URL(location.href);
    const file = url.searchParams.get('file');
    if (file === null) return;
    // A reload must not open it again.
    url.searchParams.delete('file');
    navigate(url.pathname + url.search, { replace: true });
    void open([file]);
  }, [open]);
  useActions([{ group: 'Capture', label: 'Open a capture file…', keys: [`${MODIFIER}+O`], run: chooseFile }]);

  return (
    <>
      <input
        ref={chooser}
        type="file"
        accept={CAPTURE_EXTENSION}
        multiple
        hidden
        onChange={({ target }) => {
          void open([...(target.files ?? [])]);
          target.value = '';
        }}
      />
      {dragging && (
        <div className="drop-zone">
          <div className="message">
            <h2>Drop a capture file to open it</h2>
            <p>It is added to this server&apos;s archive, where everyone who uses the server can see it.</p>
          </div>
        </div>
      )}
      {opening && (
        <Dialog label="Open a capture" className="prompt" onClose={close}>
          <div>
            <h2>{opening.refusal ? 'This file could not be opened' : 'Opening a capture'}</h2>
            <code className="clip">{opening.name}</code>
            {opening.refusal ? (
              <p className="trouble" role="alert">
                <Icon name="warning" /> {opening.refusal}
              </p>
            ) : (
              <>
                <Meter label={opening.stage} share={opening.share} />
                <p className="muted">{opening.stage}. Opening adds it to this server&apos;s archive.</p>
              </>
            )}
            <footer>
              <button className="button" onClick={close}>
                {opening.refusal ? 'Close' : 'Cancel'}
              </button>
            </footer>
          </div>
        </Dialog>
      )}
    </>
  );
}
