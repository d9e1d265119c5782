import { route } from './route.js';

/** What a screen asks again and again. */
export const revision = route({
  parameters: [],
  isFiltered: false,
  answer: async ({ core, importProblems }) => ({ revision: await core.revision(), problems: importProblems }),
});
