import { answerCalls } from '../../threads/answer-calls.js';
import { ChunkParser } from './chunk-parser.js';
import type { ParserMethods } from './parser-thread.js';

/* The worker thread that parser-thread.ts calls. */

let parser: ChunkParser;

answerCalls<ParserMethods>({
  setUp(setup) {
    parser = new ChunkParser(setup);
  },
  parse: (job) => parser.parse(job),
});
