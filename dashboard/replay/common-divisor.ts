// The greatest common divisor of two whole numbers.
export const commonDivisor = (one: number, other: number): number =>
  other ? commonDivisor(other, one % other) : one;
