#!/usr/bin/env node
import { bundled } from '../bundled.js';
import type * as Program from './program.js';

// When a reader such as `head` goes away, the code that writes to the stream handles the error.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

process.exitCode = await bundled<typeof Program>('cli/program.js').main(process.argv.slice(2));
