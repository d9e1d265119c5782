// The static page is whole without this script, which sorts, searches, folds and copies, and only ever sets text.
import { addReadout } from './charts.js';
import { offerCommands } from './commands.js';
import { enhanceList, foldSuspects } from './lists.js';

for (const card of document.querySelectorAll('.plotted')) addReadout(card);
for (const card of document.querySelectorAll('.list:not(#months, #flags)')) enhanceList(card);
for (const card of document.querySelectorAll('#suspects')) foldSuspects(card);
offerCommands();
