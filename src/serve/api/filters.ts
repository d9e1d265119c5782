import { route } from './route.js';

/** Refuses a filter that makes no sense, and counts nothing. So a form can show the mistake before it is applied. */
export const filters = route({
  parameters: [],
  isFiltered: true,
  answer: ({ view }) => view().then(() => ({})),
});
