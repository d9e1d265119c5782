import { writeRecords } from '../../output/rows.js';
import { writeSections } from '../../output/sections.js';
import type { Command } from '../invocation/command.js';
import { commonOptions } from '../options/option.js';

export const command: Command = {
  options: commonOptions(),
  examples: [['schema', 'Every column that query can read']],
  async run({ core, publicSink: sink, format }) {
    const schema = await core.schema();
    const views = { id: 'views', title: 'Views', rows: schema.views };
    if (format === 'table' || format === 'markdown')
      await writeSections(sink, format, [views, { id: 'functions', title: 'Functions', rows: schema.functions }]);
    else await writeRecords(sink, format, ['view', 'column', 'type', 'holds'], [views.rows]);
  },
};
