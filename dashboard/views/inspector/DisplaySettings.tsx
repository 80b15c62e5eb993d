// The settings that turn values into colours, other than the range.
import type { ReactNode } from 'react';
import type { Aspect } from '../../client/capture-types';
import { MOST_EXPOSURE, type Display, type Space, type ToneMap } from '../../client/picture-display';
import type { Look } from '../../client/picture-paint';
import { Choice } from '../controls/Choice';
import { IconButton } from '../controls/Icon';
import { NumberField, Section, Toggle } from './fields';

export const SPACE_OPTIONS: { value: Space; text: string; title: string }[] = [
  { value: 'srgb', text: 'sRGB', title: 'Colour that is encoded for a screen' },
  { value: 'linear', text: 'Linear', title: 'Linear light, which is encoded to be shown' },
  { value: 'data', text: 'Non-colour', title: 'Numbers, shown as they are' },
];

export const TONE_OPTIONS: { value: ToneMap; text: string }[] = [
  { value: 'none', text: 'None' },
  { value: 'reinhard', text: 'Reinhard' },
  { value: 'aces', text: 'ACES' },
];

export const exposed = (stops: number): Partial<Display> => ({
  exposure: Math.max(-MOST_EXPOSURE, Math.min(MOST_EXPOSURE, stops)),
});

interface DisplaySettingsProps {
  display: Display;
  look: Look;
  aspect: Aspect;
  /** Whether any setting is the user's own. */
  altered: boolean;
  canBeUnusual: boolean;
  set(change: Partial<Display> | null): void;
}

export function DisplaySettings(props: DisplaySettingsProps): ReactNode {
  const { display, look, aspect, altered, canBeUnusual, set } = props;
  const tools = (
    <>
      <Toggle on={display.flip} title="Turn it upside down (Shift+V)" onChange={(flip) => set({ flip })}>
        Flip
      </Toggle>
      <IconButton
        icon="reset"
        label="Reset this target’s settings"
        disabled={!altered}
        onClick={() => set(null)}
      />
    </>
  );
  return (
    <Section title="Display" tools={tools}>
      {aspect === 'Color' && (
        <div className="settings">
          <span>Space</span>
          <Choice
            label="Colour space"
            value={display.space}
            options={SPACE_OPTIONS}
            onChange={(space) => set({ space })}
          />
          <span>Tone map</span>
          <Choice
            label="Tone map"
            value={look.tone}
            options={TONE_OPTIONS}
            disabled={look.space === 'data'}
            onChange={(tone) => set({ tone })}
          />
          <span>Exposure</span>
          <div className="exposure">
            <input
              type="range"
              aria-label="Exposure"
              title="Exposure ([ and ])"
              min={-MOST_EXPOSURE}
              max={MOST_EXPOSURE}
              step={0.25}
              value={display.exposure}
              onChange={(event) => set(exposed(event.target.valueAsNumber))}
              onDoubleClick={() => set(exposed(0))}
              // With the focus, it would take the arrow keys that step through the draws.
              onPointerUp={(event) => event.currentTarget.blur()}
            />
            <NumberField
              label="Exposure in stops"
              text={`${display.exposure > 0 ? '+' : ''}${display.exposure}`}
              onChange={(stops) => set(exposed(stops))}
            />
            <span className="muted">EV</span>
          </div>
        </div>
      )}
      <div className="toggles">
        {aspect === 'Depth' && (
          <>
            <Toggle
              on={display.framed}
              title="Frame the view on what was drawn"
              onChange={(framed) => set({ framed })}
            >
              Framed
            </Toggle>
            <Toggle
              on={!look.invert}
              title="Larger values are nearer. Near is shown bright either way."
              onChange={(reversed) => set({ reversed })}
            >
              Reversed
            </Toggle>
          </>
        )}

        {canBeUnusual && (
          <Toggle
            on={display.marks}
            title="Mark values that are not finite"
            onChange={(marks) => set({ marks })}
          >
            Mark NaN, Inf
          </Toggle>
        )}
      </div>
    </Section>
  );
}
