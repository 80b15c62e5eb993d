// Which target each of a capture's pictures shows, and what the frame tells of how that target is used.
import type { CaptureModel } from './capture-model';
import type { Aspect, CaptureDraw, Component, Ref, Texture } from './capture-types';
import { layoutOf } from './picture-clears';
import type { Profile } from './picture-display';

interface Catalogue {
  /** By target and aspect. */
  profiles: Map<string, Profile>;
  /** Targets with the same content share a picture. The first to have it is here. */
  owners: Map<Ref, { target: number; aspect: Aspect }>;
}

const catalogues = new WeakMap<CaptureModel, Catalogue>();

/** Whether a draw's depth test passes larger values. Null if it is off, or says neither. */
function testsReversed(model: CaptureModel, draw: CaptureDraw): boolean | null {
  for (const ref of draw.state) {
    const group = model.item('state_groups', ref);
    if (!group || group.unused) continue;
    for (const { name = '', value = '' } of group.entries) {
      const words = `${group.name} ${name}`;
      if (!/depth/i.test(words) || /stencil/i.test(name) || !/func|compar/i.test(name)) continue;
      if (/greater|gequal/i.test(value)) return true;
      if (/less|lequal/i.test(value)) return false;
    }
  }
  return null;
}

/** The screen's format is its colour's, so its depth and stencil are told by how their pictures are stored. */
export function formatOf(format: string, screen: boolean, aspect: Aspect, component?: Component): string {
  if (!screen || aspect === 'Color') return format;
  return component ? `read as ${component}` : '';
}

function profileIn({ profiles }: Catalogue, model: CaptureModel, id: number, aspect: Aspect): Profile {
  const key = `${id} ${aspect}`;
  if (!profiles.has(key)) {
    const target = model.target(id);
    const screen = target?.kind === 'Screen';
    profiles.set(key, {
      app: model.capture.app ?? '',
      name: model.targetName(id),
      aspect,
      format: formatOf(target?.format ?? '', screen, aspect),
      samples: target?.samples ?? 1,
      screen,
      uses: [],
      clear: null,
      reversed: null,
    });
  }
  return profiles.get(key)!;
}

function catalogueOf(model: CaptureModel): Catalogue {
  const known = catalogues.get(model);
  if (known) return known;
  const catalogue: Catalogue = { profiles: new Map(), owners: new Map() };
  catalogues.set(model, catalogue);
  const own = (picture: Ref | undefined, target: number, aspect: Aspect) => {
    if (picture && !catalogue.owners.has(picture)) catalogue.owners.set(picture, { target, aspect });
  };
  const { passes, draws, textures } = model.frame;
  passes.forEach(({ outputs }, pass) => {
    const steps = draws.slice(model.firstDraw(pass), model.lastDraw(pass) + 1);
    outputs.forEach((written, output) => {
      const { target, aspect, before, after, cleared_to } = written;
      for (const picture of [after, before]) own(picture, target, aspect);
      for (const step of steps) own(step.pictures[output], target, aspect);
      const profile = profileIn(catalogue, model, target, aspect);
      profile.format ||= formatOf('', profile.screen, aspect, layoutOf(model, written)?.component);
      if (aspect !== 'Depth') return;
      const clear = parseFloat(cleared_to ?? '');
      if (Number.isFinite(clear)) profile.clear ??= clear;
      // A clear to either end settles it. A test can mislead: light volumes pass larger values in ordinary depth.
      if (clear === 0 || clear === 1) profile.reversed = clear === 0;
      for (const step of steps) profile.reversed ??= testsReversed(model, step);
    });
  });
  for (const { target, planes } of textures)
    for (const plane of planes) own(plane.picture, target, plane.aspect);
  for (const { name, texture } of draws.flatMap(({ inputs }) => inputs)) {
    const target = model.item('textures', texture)?.target;
    if (!name || target === undefined) continue;
    const { uses } = profileIn(catalogue, model, target, 'Color');
    if (!uses.includes(name)) uses.push(name);
  }
  return catalogue;
}

/** The same object each time. */
export const profileOf = (model: CaptureModel, target: number, aspect: Aspect): Profile =>
  profileIn(catalogueOf(model), model, target, aspect);

export function profileOfPicture(model: CaptureModel, picture: Ref, target?: number): Profile {
  const owner = catalogueOf(model).owners.get(picture);
  return profileOf(model, target ?? owner?.target ?? 0, owner?.aspect ?? 'Color');
}

/** The picture that best stands for a texture; 0 if it has none. */
export const texturePicture = (texture: Texture | undefined): Ref =>
  texture?.planes.find(({ picture }) => picture)?.picture ?? 0;
