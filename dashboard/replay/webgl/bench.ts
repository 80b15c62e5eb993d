// What every part of the backend works with.
import type { Recipe, Timer } from '../backend';
import type { Store } from '../store';
import type { Gpu } from './gpu';
import type { Programs } from './programs';
import { Settings } from './settings';

export interface Bench {
  recipe: Recipe;
  gpu: Gpu;
  timer: Timer;
  store: Store;
  programs: Programs;
}

/** A browser's rules held for the captured frame, so it needs no adapting to them. */
export const isFromPage = ({ model }: Recipe): boolean => !!model.capture.api?.startsWith('webgl');

const settings = new WeakMap<Recipe, Map<string, Settings>>();

/** Most steps have the groups of many others. */
export function settingsOf(recipe: Recipe, groups: readonly number[]): Settings {
  const known = settings.get(recipe) ?? settings.set(recipe, new Map()).get(recipe)!;
  const key = groups.join();
  return known.get(key) ?? known.set(key, new Settings(recipe.model, groups)).get(key)!;
}
