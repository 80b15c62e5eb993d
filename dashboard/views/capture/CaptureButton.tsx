// The Capture button, and its menu of when to capture and how much to keep.
import { useState, type FormEvent, type ReactNode } from 'react';
import {
  budgetInEffect,
  budgetsFor,
  formatBudget,
  formatSeconds,
  PICTURE_TIMES_MS,
  recallChoices,
  rememberChoices,
  requestFor,
  WAITS_MS,
  type CaptureChoices,
} from '../../client/capture-request';
import { WHENS, type CaptureSettings, type When } from '../../client/capture-types';
import { sentence } from '../../client/format';
import { useDenial } from '../access/session';
import { Choice } from '../controls/Choice';
import { Dialog } from '../controls/Dialog';
import { Icon } from '../controls/Icon';
import { useActions } from '../shell/actions';
import { useReachable } from '../shell/reachability';
import { announce } from '../shell/Toast';
import type { Taking } from './taking';

const TRIGGERS: Record<When, { text: string; about: string; brief: string }> = {
  next: { text: 'The next frame', about: 'Whatever it draws.', brief: '' },
  work: {
    text: 'The next with more work than usual',
    about: 'For a program that draws on demand.',
    brief: 'more work',
  },
  input: {
    text: 'The next with more work after an input',
    about: 'Press Capture, then a key or a button in the program.',
    brief: 'after input',
  },
  slow: {
    text: 'The next after a slow frame',
    about: 'A frame is known to be slow only once it is over.',
    brief: 'after slow',
  },
};

interface MenuProps {
  choices: CaptureChoices;
  settings: CaptureSettings;
  onChange(choices: CaptureChoices): void;
  onCapture(): void;
  onClose(): void;
}

function Menu({ choices, settings, onChange, onCapture, onClose }: MenuProps): ReactNode {
  const set = (change: Partial<CaptureChoices>) => onChange({ ...choices, ...change });
  const times = (all: number[]) => all.map((value) => ({ value, text: formatSeconds(value) }));
  const submit = (event: FormEvent) => {
    event.preventDefault();
    onClose();
    onCapture();
  };
  return (
    <Dialog label="Capture options" className="capture-menu" onClose={onClose}>
      <form onSubmit={submit}>
        <fieldset>
          <legend>Which frame</legend>
          {WHENS.map((when) => (
            <label key={when} className="trigger">
              <input
                type="radio"
                name="when"
                checked={choices.when === when}
                onChange={() => set({ when })}
              />
              <span>
                {TRIGGERS[when].text}
                <small>{TRIGGERS[when].about}</small>
              </span>
            </label>
          ))}
          <label className="threshold">
            Slow is over
            <input
              className="frame-number"
              type="number"
              min={0.01}
              max={600_000}
              step="any"
              placeholder="2× usual"
              defaultValue={choices.overMs ?? ''}
              onChange={({ target }) =>
                set({ when: 'slow', overMs: target.valueAsNumber > 0 ? target.valueAsNumber : null })
              }
            />
            ms
          </label>
        </fieldset>
        <h3>Wait for it</h3>
        <Choice
          label="Wait"
          value={choices.waitMs}
          options={times(WAITS_MS)}
          onChange={(waitMs) => set({ waitMs })}
        />
        <h3>
          Budget <small>the most that it may keep</small>
        </h3>
        <Choice
          label="Budget"
          value={budgetInEffect(choices, settings)}
          options={budgetsFor(settings).map((value) => ({ value, text: formatBudget(value) }))}
          onChange={(budget) => set({ budget })}
        />
        <h3>
          Time for draws&apos; pictures <small>the program pauses meanwhile</small>
        </h3>
        <Choice<number | null>
          label="Time for draws' pictures"
          value={choices.pictureMs}
          options={[
            {
              value: null,
              text: 'Automatic',
              title: 'Keeps the pause short. A large frame gets pictures of only some draws',
            },
            ...times(PICTURE_TIMES_MS),
          ]}
          onChange={(pictureMs) => set({ pictureMs })}
        />
        <footer>
          <button type="button" className="button quiet" onClick={onClose}>
            Close
          </button>
          <button className="button primary">
            <Icon name="camera" /> Capture
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

interface CaptureButtonProps {
  text: string;
  stream: string;
  settings: CaptureSettings;
  taking: Taking;
}

export function CaptureButton({ text, stream, settings, taking }: CaptureButtonProps): ReactNode {
  const [choices, setChoices] = useState(recallChoices);
  const [open, setOpen] = useState(false);
  const denial = useDenial('write');
  const unavailable = useReachable()
    ? (denial ?? (settings.unavailable && sentence(settings.unavailable)))
    : 'The server does not answer.';
  const { brief } = TRIGGERS[choices.when];

  // A button that is merely disabled could not say why to a finger or a key.
  const unlessUnavailable = (run: () => void) => () => (unavailable ? announce(unavailable) : run());
  const capture = (when: When) =>
    unlessUnavailable(() => taking.start(requestFor({ ...choices, when }, stream)));
  const showMenu = unlessUnavailable(() => setOpen(true));
  useActions(
    [
      { label: 'Capture a frame', keys: ['K'], run: capture(choices.when) },
      { label: 'Choose what to capture…', keys: ['Shift+K'], run: showMenu },
      ...WHENS.map((when) => ({ label: `Capture ${TRIGGERS[when].text.toLowerCase()}`, run: capture(when) })),
    ].map((action) => ({ ...action, group: 'Capture', disabled: taking.busy })),
  );

  const common = { className: 'button primary', disabled: taking.busy, 'aria-disabled': !!unavailable };
  return (
    <>
      <div className="split-button">
        <button
          {...common}
          aria-label={text}
          title={unavailable ?? `Capture ${TRIGGERS[choices.when].text.toLowerCase()} (K)`}
          onClick={capture(choices.when)}
        >
          <Icon name="camera" />
          <span className="wide-only">
            {text}
            {brief && `: ${brief}`}
          </span>
        </button>
        <button
          {...common}
          aria-label="Capture options"
          aria-haspopup="dialog"
          title={unavailable ?? 'Choose what to capture (Shift+K)'}
          onClick={showMenu}
        >
          <Icon name="down" />
        </button>
      </div>
      {open && (
        <Menu
          choices={choices}
          settings={settings}
          onChange={(changed) => {
            setChoices(changed);
            rememberChoices(changed);
          }}
          onCapture={capture(choices.when)}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
