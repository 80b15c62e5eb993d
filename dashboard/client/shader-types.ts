// What the route that translates desktop GL shaders takes and gives.

export interface ShaderTranslationRequest {
  stage: 'vertex' | 'fragment';
  /** GLSL 3.30 or later. */
  source: string;
}

/** Exactly one is not null. */
export interface ShaderTranslation {
  /** GLSL ES 3.00. */
  source: string | null;
  /** glslang's log, in which an error reads "ERROR: shader:LINE: ...". */
  errors: string | null;
  /** Why a shader that may be valid cannot be translated. */
  refusal: string | null;
}
