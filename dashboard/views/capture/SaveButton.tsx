// Saves the capture as a file, after saying what the file gives away.
import { useRef, useState, type ReactNode } from 'react';
import { captureFilePath } from '../../client/capture-api';
import { download, fileNameFor } from '../../client/capture-file';
import type { CaptureModel } from '../../client/capture-model';
import { sentence } from '../../client/format';
import { Dialog } from '../controls/Dialog';
import { Icon, IconButton } from '../controls/Icon';
import { Meter } from '../controls/Message';
import { MODIFIER, useActions } from '../shell/actions';
import { announce } from '../shell/Toast';

/** The browser has this long to start writing the file. */
const KEPT_MS = 60_000;

export function SaveButton({ model }: { model: CaptureModel }): ReactNode {
  const [asking, setAsking] = useState(false);
  const [saving, setSaving] = useState<{ share: number | null; failure?: string } | null>(null);
  const work = useRef<AbortController>(null);
  const ask = () => setAsking(true);
  const close = () => {
    work.current?.abort();
    setAsking(false);
    setSaving(null);
  };
  // Fetched here, and not by a link, so that packing shows progress, a failure is told, and the file gets a useful name.
  const save = async () => {
    const { signal } = (work.current = new AbortController());
    setSaving({ share: null });
    try {
      const address = new URL(captureFilePath(model.id), location.href);
      const file = await download(
        address,
        (done, total) => setSaving({ share: total && done / total }),
        signal,
      );
      const [href, name] = [
        URL.createObjectURL(file),
        fileNameFor(model.capture.app, model.capture.frame_number),
      ];
      Object.assign(document.createElement('a'), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
      close();
      announce(`Saving ${name}`);
    } catch (error) {
      if (!signal.aborted) setSaving({ share: null, failure: sentence((error as Error).message) });
    }
  };
  const busy = !!saving && !saving.failure;
  useActions([{ group: 'Capture', label: 'Save it as a file…', keys: [`${MODIFIER}+S`], run: ask }]);
  return (
    <>
      <IconButton icon="save" label="Save it as a file" shortcut={`${MODIFIER}+S`} onClick={ask} />
      {asking && (
        <Dialog label="Save the capture" className="prompt" onClose={close}>
          <div>
            <h2>Save the capture as a file</h2>
            <p className="scope-notice">
              <Icon name="warning" />
              <span>
                <strong>The file holds the program&apos;s shaders and assets:</strong> the source of each
                shader, and each texture and mesh that this frame used. Give it only to people who may see
                those.
              </span>
            </p>
            {busy && <Meter label="Packing the file" share={saving.share} />}
            {saving?.failure && (
              <p className="error" role="alert">
                {saving.failure}
              </p>
            )}
            <footer>
              <button className="button primary" disabled={busy} onClick={save}>
                <Icon name="save" /> Save
              </button>
              <button className="button" onClick={close}>
                Cancel
              </button>
            </footer>
          </div>
        </Dialog>
      )}
    </>
  );
}
