// A draw's uniforms with their bytes, each beside its namesake in the draw before.
import { keepPreviousData, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import type { Block, Layout } from '../../client/capture-types';
import { changedElements, type Uniform } from '../../client/uniforms';
import { useViewer } from '../capture/viewer';
import { FIXED, loadBuffers } from './bytes';
import { stepBefore } from './describe';

export interface ComparedUniform {
  now: Uniform;
  before?: Uniform;
  /** The elements that differ. */
  changed: number[];
}

export interface BlockValues {
  block: Block;
  layout: Layout | undefined;
  kept: boolean;
  uniforms: ComparedUniform[];
}

/** While a draw's are on their way it gives the last draw's, so that stepping does not flicker. */
export function useUniforms(draw: number): UseQueryResult<{ draw: number; blocks: BlockValues[] }> {
  const { model } = useViewer();
  const queries = useQueryClient();
  return useQuery({
    ...FIXED,
    queryKey: ['uniforms', model.id, draw],
    placeholderData: keepPreviousData,
    queryFn: async () => {
      const [own = [], earlier = []] = [draw, stepBefore(model, draw)].map(
        (at) => model.frame.draws[at ?? -1]?.blocks,
      );
      const buffers = await loadBuffers(
        queries,
        model,
        [...own, ...earlier].map(({ buffer }) => buffer),
      );
      const layoutOf = (block: Block) => model.item('layouts', block.layout);
      const uniformsOf = (block: Block): Uniform[] =>
        layoutOf(block)?.fields.map((field) => ({ field, block, bytes: buffers.get(block.buffer) })) ?? [];
      const blocks = own.map((block) => {
        const namesakes = earlier.filter((other) => layoutOf(other)?.name === layoutOf(block)?.name);
        const twin = namesakes.find(({ binding }) => binding === block.binding) ?? namesakes[0];
        const was = new Map((twin ? uniformsOf(twin) : []).map((uniform) => [uniform.field.name, uniform]));
        const uniforms = uniformsOf(block).map((now) => {
          const before = was.get(now.field.name);
          return { now, before, changed: changedElements(now, before) };
        });
        return { block, layout: layoutOf(block), kept: !!buffers.get(block.buffer)?.view, uniforms };
      });
      return { draw, blocks };
    },
  });
}
