// Makes up valid WGSL modules whose outputs are known, spelled in the many ways that the language allows.
import fc from 'fast-check';

const GAPS = [
  ' ',
  '\n',
  '\r\n',
  '\t',
  ' /* @vertex fn a( /* discard; */ { */ ',
  ' // } @fragment\n',
  ' //\u2028',
];
const NAMES = ['result', 'framescope_main', 'framescope_in0', 'größe', '𐐀x', 'discarded', 'position', 'bits'];

const value = fc.record({
  scalar: fc.constantFrom('f32', 'i32', 'u32'),
  spelling: fc.constantFrom('short', 'long', 'alias'),
  numbers: fc.array(fc.integer({ min: 0, max: 9999 }), { minLength: 1, maxLength: 4 }),
});

function typeOf({ scalar, spelling, numbers: { length } }) {
  if (spelling === 'alias') return length > 1 ? `vec${length} < Own_${scalar} , >` : `Own_${scalar}`;
  return length === 1
    ? scalar
    : spelling === 'short'
      ? `vec${length}${scalar[0]}`
      : `vec${length} < ${scalar} >`;
}

const signed = ({ scalar, numbers }) =>
  numbers.map((one) => (scalar === 'u32' ? one : scalar === 'i32' ? -one - 1 : one / 4));
const literal = (each) => `${typeOf(each)} ( ${signed(each).join(' , ')} )`;

function spell({ varyings, colour, names, gaps, shape, order }) {
  const [vertex, fragment, helper, ...members] = names;
  const [indexStruct, positionStruct, colourStruct, hasInstance, discards] = shape;
  const location = (at) => [`${at}`, `ONE * ${at}u`, `( ${at + 1} - ONE ) ,`][at % 3];
  const declarations = [
    'const ONE = 1 ;',
    'const_assert ONE < 2 ;',
    ...['f32', 'i32', 'u32'].map((scalar) => `alias Own_${scalar} = ${scalar} ;`),
    '@ group ( 0 ) @ binding ( ONE - 1 ) var < uniform > used : vec4f ;',
    '@ group ( 0 ) @ binding ( 1 ) var < storage , read_write > hidden : array < u32 , 1 << 2 > ;',
    'struct Index { @ builtin ( vertex_index ) corner : u32 , }',
    'alias Indices = Index ;',
    'struct Place { @ builtin ( position ) at : vec4f }',
    `struct Colour { @ location ( 0 ) it : ${typeOf(colour)} }`,
    `struct Varyings { ${varyings
      .map(
        (each, at) =>
          `@ location ( ${location(at)} ) @ interpolate ( flat ) ${members[at]} : ${typeOf(each)} ,`,
      )
      .join(' ')} @ invariant @ builtin ( position ) clip : vec4f }`,
    `fn ${helper} ( hidden : f32 ) -> f32 { for ( var used = 0 ; used < 1 ; used ++ ) { } return hidden * used . x ; }`,
    `@ vertex fn ${vertex} ( ${indexStruct ? 'given : Indices' : '@ builtin ( vertex_index ) corner : u32'}
      ${hasInstance ? ', @ builtin ( instance_index ) which : u32 ,' : ''} ) -> Varyings {
      let hidden = ${indexStruct ? 'given . corner' : 'corner'} ;
      let clip = vec4f ( f32 ( hidden & 1 ) * 4 - 1 , f32 ( hidden >> 1 ) * 4 - 1 , ${helper} ( 0.25 ) , 1 ) ;
      return Varyings ( ${varyings.map((each) => `${literal(each)} ,`).join(' ')} clip ) ; }`,
    `@ diagnostic ( off , derivative_uniformity ) @ fragment fn ${fragment} ( ${positionStruct ? 'given : Place' : ''} )
      -> ${colourStruct ? 'Colour' : `@ location ( 0 ) ${typeOf(colour)}`} {
      ${discards ? 'if used . x > 0 { discard ; }' : ''}
      return ${colourStruct ? `Colour ( ${literal(colour)} )` : literal(colour)} ; }`,
  ];
  const words = order.flatMap((at) => declarations[at].split(/\s+/));
  return {
    // The last line is a comment with no end of its own.
    code: `${words.map((word, at) => word + gaps[at % gaps.length]).join('')} // end`,
    vertex,
    fragment,
    discards,
    format: `r32${{ f32: 'float', i32: 'sint', u32: 'uint' }[colour.scalar]}`,
    colour: signed(colour),
    varyings: varyings.map((each, at) => ({ name: members[at], values: signed(each) })),
  };
}

/** With `used` bound to ones, it covers the target at depth 0.25. Nothing uses `hidden`. */
export const wgslModule = fc
  .record({
    varyings: fc.array(value, { maxLength: 4 }),
    colour: value,
    names: fc.shuffledSubarray(NAMES, { minLength: 7 }),
    gaps: fc.array(fc.constantFrom(...GAPS), { minLength: 1, maxLength: 7 }),
    shape: fc.array(fc.boolean(), { minLength: 5, maxLength: 5 }),
    order: fc.shuffledSubarray([...Array(15).keys()], { minLength: 15 }),
  })
  .map(spell);
