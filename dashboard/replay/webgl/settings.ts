// A capture's state groups, read by GL's names.
import type { CaptureModel } from '../../client/capture-model';
import type { Ref } from '../../client/capture-types';

const WORDS = new Map([
  ['inf', Infinity],
  ['-inf', -Infinity],
]);

export const numberOf = (word: string): number => WORDS.get(word) ?? Number(word);

export class Settings {
  private readonly texts = new Map<string, string>();

  /** Names lose their "GL_". */
  constructor(model: CaptureModel, groups: readonly Ref[]) {
    for (const group of groups) {
      for (const { name = '', value = '' } of model.item('state_groups', group)?.entries ?? [])
        this.texts.set(name.replace(/^GL_/, ''), value);
    }
  }

  /** With `index`, that of one draw buffer, or else the one that they all share. */
  text(name: string, index?: number): string | undefined {
    return (index === undefined ? undefined : this.texts.get(`${name}[${index}]`)) ?? this.texts.get(name);
  }

  on(name: string, index?: number): boolean {
    return this.text(name, index) === 'GL_TRUE';
  }

  numbers(name: string): number[] | undefined {
    return this.text(name)?.split(' ').map(numberOf);
  }

  number(name: string, usual: number): number {
    return this.numbers(name)?.[0] ?? usual;
  }

  /** The indices that it is given for. */
  indices(name: string): number[] {
    const listed = [...this.texts.keys()].filter((each) => each.startsWith(`${name}[`));
    return listed.map((each) => parseInt(each.slice(name.length + 1)));
  }
}
