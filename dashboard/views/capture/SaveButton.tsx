// Saves the capture as a file, after saying what the file gives away.
import { useState, type ReactNode } from 'react';
import { captureFilePath } from '../../client/capture-api';
import type { CaptureModel } from '../../client/capture-model';
import { Dialog } from '../controls/Dialog';
import { Icon, IconButton } from '../controls/Icon';
import { MODIFIER, useActions } from '../shell/actions';
import { announce } from '../shell/Toast';

export function SaveButton({ model }: { model: CaptureModel }): ReactNode {
  const [asking, setAsking] = useState(false);
  const [ask, close] = [() => setAsking(true), () => setAsking(false)];
  const save = () => {
    close();
    Object.assign(document.createElement('a'), { href: captureFilePath(model.id), download: '' }).click();
    announce("Packing the file. It will appear in the browser's downloads");
  };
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
            <footer>
              <button className="button primary" onClick={save}>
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
