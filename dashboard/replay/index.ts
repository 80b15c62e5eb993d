// The replay engine. The viewer fetches it when replay is asked for, and scripts import it as /replay.js.
export { Refusal } from './backend';
export { clipSpace } from './clip-space';
export { costMap } from './cost-map';
export { translate } from './desktop-glsl';
export { timeChange } from './draw-time';
export { NO_EDITS } from './edits';
export { history } from './history';
export { capturedPicture, match } from './match';
export { overdraw } from './overdraw';
export { loadRecipe, recipeOf } from './recipe';
export { report, reportOn } from './report';
export { Session } from './session';
export { shaded } from './shaded';
export { wire } from './wire';
