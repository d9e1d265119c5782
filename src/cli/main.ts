#!/usr/bin/env node
const args = process.argv.slice(2);

// When a reader such as `head` goes away, the code that writes to the stream handles the error.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

// The parser takes as long to load as everything else, so its thread starts now and loads in parallel.
if (args[0] === 'import' || args.includes('--from') || /[./]/.test(args[0] ?? ''))
  (await import('../ingest/encode/worker-start.js')).startWorkerEarly(args);

// `--version` skips yargs, which takes longer to load than Node takes to start.
if (args.join(' ') === '--version') console.log((await import('../package-files.js')).PACKAGE_VERSION);
else process.exitCode = await (await import('./program.js')).main(args);
