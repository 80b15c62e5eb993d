// The replay engine. The viewer fetches it when replay is asked for, and scripts import it as /replay.js.
export { Refusal } from './backend';
export { NO_EDITS } from './edits';
export { capturedPicture, match } from './match';
export { loadRecipe, recipeOf } from './recipe';
export { report, reportOn } from './report';
export { Session } from './session';
