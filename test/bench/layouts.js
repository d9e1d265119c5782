/*
 * How often a log is read right with no options: node test/bench/layouts.js [COUNT] [FIRST_SEED] [--why]
 * Each layout is tried on logs of 50 lines, 4 lines and 1 line.
 */
import { readFileSync } from 'node:fs';
import { inspectLog } from '../../dist/parse/inspect-log.js';
import { parseLog } from '../../dist/parse/parse-log.js';
import { judge, layoutsIn, makeRequests, seeded } from '../support/layouts.js';
import { randomLayout } from '../support/random-layouts.js';

const [count = 1000, firstSeed = 1] = process.argv
  .slice(2)
  .filter((word) => word !== '--why')
  .map(Number);
const sets = {
  described: layoutsIn(
    readFileSync(process.env.LAYOUTS ?? new URL('../fixtures/layouts.txt', import.meta.url), 'utf8'),
  ),
  random: Array.from({ length: count }, (_, i) => ({
    name: `seed ${firstSeed + i}`,
    ...randomLayout(seeded(firstSeed + i)),
  })),
};

for (const [title, layouts] of Object.entries(sets)) {
  for (const lines of layouts.length > 0 ? [50, 4, 1] : []) {
    const counts = { right: 0, refused: 0, wrong: 0, silent: 0 };
    for (const [i, layout] of layouts.entries()) {
      const { verdict, why, logFormat } = await judge(
        { parseLog, inspectLog },
        layout,
        makeRequests(lines, seeded(firstSeed + i + lines)),
      );
      counts[verdict]++;
      if (verdict !== 'right' && process.argv.includes('--why'))
        console.log(`${verdict}: ${layout.name}: ${why}\n  ${layout.layout}\n  ${logFormat}`);
    }
    const rates = Object.entries(counts).map(
      ([verdict, found]) => `${((100 * found) / layouts.length).toFixed(1)}% ${verdict}`,
    );
    console.log(`${layouts.length} ${title} layouts, ${lines} lines each: ${rates.join(', ')}`);
  }
}
