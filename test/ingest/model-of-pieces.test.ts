import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { Logsieve } from '../../dist/index.js';
import { seededRandom } from '../bench/generate.js';
import { workspace } from '../support/fixtures.js';
import { logLine, T0 } from '../support/logs.js';

/*
 * Two servers under one label log requests of their own, some of them twice in a second, and the same health checks.
 * Their logs arrive whole, in slices, in overlapping windows and joined, while another program uses the database.
 * After every step, the database must hold just the requests that have arrived. MODEL_SEEDS=200 plays more games.
 */

const STEPS = 30;
const SEEDS = Array.from({ length: Number(process.env.MODEL_SEEDS ?? 4) }, (_, i) => i + 1);

class Game {
  space = workspace();
  sieve = new Logsieve({ db: this.space.db });
  /** Each server's requests in order. One is `stored` once it has arrived, and `gone` when pruned or forgotten. */
  logs = { a: [], b: [] };
  seconds = 0;
  files = 0;
  notes = 0;

  constructor(seed) {
    this.random = seededRandom(seed);
  }

  below = (count) => Math.floor(this.random() * count);
  pick = (list) => list[this.below(list.length)];
  server = () => this.pick(['a', 'b']);
  requests = () => Object.values(this.logs).flat();

  /** In every stretch each server has visitors on both sides of a health check, so that it shows to be itself. */
  serve() {
    for (let stretch = 1 + this.below(4); stretch > 0; stretch--) {
      for (const step of ['visitor', 'health', 'visitor', 'visitor']) {
        const time = T0 + 1000 * this.seconds++;
        for (const [name, log] of Object.entries(this.logs)) {
          const [client, path] =
            step === 'health' ? ['10.0.0.9', '/health'] : [`192.0.2.${1 + this.below(9)}`, `/${name}/${this.seconds}`];
          const times = step === 'visitor' && this.random() < 0.15 ? 2 : 1;
          for (let i = 0; i < times; i++)
            log.push({ client, path, time, text: logLine({ client, target: path, time }), state: 'new' });
        }
      }
    }
  }

  /** How many of a log's first requests have arrived. */
  arrived = (name) => this.logs[name].findLastIndex(({ state }) => state !== 'new') + 1;

  async import(requests, name = `piece-${this.files++}.log`) {
    const isForgotten = ({ text }) => this.requests().some((other) => other.isForgotten && other.text === text);
    const fresh = requests.filter(({ state }) => state === 'new');
    const summary = await this.sieve.import(this.space.write(name, requests.map(({ text }) => text).join('')));
    for (const request of fresh) request.state = isForgotten(request) ? 'gone' : 'stored';
    expect(summary).toMatchObject({
      warnings: [],
      rejected: 0,
      new: fresh.filter(({ state }) => state === 'stored').length,
    });
    expect(summary.new + summary.known).toBe(requests.length);
    return { run: summary.run, fresh };
  }

  /** A part of what has arrived of a log, and everything after it. */
  knownAndNew(name, choose) {
    const [log, arrived] = [this.logs[name], this.arrived(name)];
    return [...choose(log.slice(0, arrived)), ...log.slice(arrived)];
  }
}

/** Cuts a log in three, between stretches. */
function inParts(game, requests) {
  const stretchOf = (time) => Math.floor((time - T0) / 4000);
  const cuts = [0, game.below(requests.length), game.below(requests.length), requests.length].sort((a, b) => a - b);
  const moved = cuts.map((at) =>
    at < requests.length ? requests.findIndex(({ time }) => stretchOf(time) === stretchOf(requests[at].time)) : at,
  );
  return [0, 1, 2].map((i) => requests.slice(moved[i], moved[i + 1]));
}

const MOVES = {
  whole(game, name) {
    return game.import(game.logs[name], `${name}.log`);
  },
  'overlapping window'(game, name) {
    const from = (known) => inParts(game, known.slice(0, -3)).at(-1).concat(known.slice(-3));
    return game.import(game.knownAndNew(name, (known) => (known.length === 0 ? [] : from(known))));
  },
  'one line deleted'(game, name) {
    return game.import(
      game.knownAndNew(name, (known) => known.toSpliced(2, 1)),
      `${name}.log`,
    );
  },
  'rotations joined in any order'(game, name) {
    return game.import(
      inParts(game, game.logs[name])
        .sort(() => game.random() - 0.5)
        .flat(),
      'joined.log',
    );
  },
  'sorted copy of what has arrived'(game, name) {
    return game.import(game.logs[name].slice(0, game.arrived(name)).toSorted((x, y) => (x.text < y.text ? -1 : 1)));
  },
  'grep of what has arrived'(game, name) {
    const client = game.pick(game.logs[name]).client;
    return game.import(game.logs[name].filter((request) => request.state !== 'new' && request.client === client));
  },
  'both servers joined'(game) {
    return game.import([...game.logs.a, ...game.logs.b], 'both.log');
  },
  async 'import and undo'(game, name) {
    const { run, fresh } = await MOVES['overlapping window'](game, name);
    if (fresh.length > 0) await game.sieve.undo(run);
    for (const request of fresh) request.state = 'new';
  },
  async prune(game) {
    const before = T0 + 1000 * game.below(Math.min(...['a', 'b'].map(game.arrived)) / 3);
    await game.sieve.prune({ before: new Date(before) });
    for (const request of game.requests())
      if (request.state === 'stored' && request.time < before) request.state = 'gone';
  },
  async forget(game) {
    const client = `192.0.2.${1 + game.below(9)}`;
    await game.sieve.forget({ client });
    for (const request of game.requests())
      if (request.state === 'stored' && request.client === client)
        Object.assign(request, { state: 'gone', isForgotten: true });
  },
  async 'another program reads and then writes'(game, name) {
    const other = new Sqlite(game.space.db, { timeout: 0 });
    other.exec('CREATE TABLE IF NOT EXISTS notes (n); BEGIN; SELECT count(*) FROM requests');
    const importing = MOVES.whole(game, name);
    await sleep(game.below(300));
    other.exec(
      `INSERT INTO notes VALUES (${game.notes++}); ${game.pick(['ANALYZE', 'CREATE VIEW IF NOT EXISTS mine AS SELECT 1'])}; COMMIT`,
    );
    other.close();
    await importing;
    expect(game.space.column('SELECT count(*) FROM notes')).toEqual([game.notes]);
  },
};

/** In this game, a joined file has lost its first chunks as outdated repeats, and must not then pass for another server. */
const OUTDATED_START = 111;

test.each([...SEEDS, OUTDATED_START])(
  'pieces of two logs agree with a plain list of requests (seed %i)',
  async (seed) => {
    const game = new Game(seed);
    const story = [];
    game.serve();
    for (const name of ['a', 'b']) await MOVES.whole(game, name);
    for (let step = 0; step < STEPS; step++) {
      const [move, name] = [game.pick(Object.keys(MOVES)), game.server()];
      if (game.random() < 0.6) game.serve();
      story.push(`${move} (${name})`);
      await MOVES[move](game, name).catch((error) => {
        throw new Error(`after ${story.join(', ')}`, { cause: error });
      });
      const expected = game
        .requests()
        .flatMap(({ state, time, path }) => (state === 'stored' ? `${time} ${path}` : []));
      expect(game.space.column("SELECT time_ms || ' ' || path FROM requests").sort(), story.join(', ')).toEqual(
        expected.sort(),
      );
    }
    expect(await game.sieve.verify()).toMatchObject({ ok: true });
  },
);
