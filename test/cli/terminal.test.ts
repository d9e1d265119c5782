import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { workspace } from '../support/fixtures.js';
import { logLine } from '../support/logs.js';
import { describeWith } from '../support/programs.js';
import { CLI, until } from '../support/workspace.js';

const now = (target, more) => logLine({ time: Date.now(), target, ...more });

/** A shell in a real terminal, in which `logsieve` is the real command and leaves its process id in a file. */
function terminal() {
  const space = workspace();
  const env = { ...space.env, LANG: 'C.UTF-8', SHELL: '/bin/sh', HISTFILE: '', TMPDIR: space.path('tmp') };
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-S', space.path('socket'), ...args], { cwd: space.dir, env, encoding: 'utf8' });
  mkdirSync(env.TMPDIR);
  space.write('logsieve', `echo $$ >pid; exec "${process.execPath}" "${CLI}" "$@"\n`);
  space.write('a.log', now('/first'));
  tmux('new-session', '-d', '-x', '80', '-y', '24', 'bash --norc --noediting');
  onTestFinished(() => tmux('kill-server'));
  const text = () => tmux('capture-pane', '-p');
  const state = (format) => tmux('display', '-p', format).trim();
  const settings = () => execFileSync('stty', ['-g', '-F', state('#{pane_tty}')], { encoding: 'utf8' });
  const original = settings();
  return {
    space,
    tmux,
    text,
    type: (line) => tmux('send-keys', line.replace('logsieve', 'sh logsieve'), 'Enter'),
    shows: (pattern) => until(() => pattern.test(text()), pattern),
    pid: () => Number(readFileSync(space.path('pid'), 'utf8')),
    modes: () => state('#{alternate_on} #{cursor_flag} #{wrap_flag}'),
    isRestored() {
      return this.modes() === '0 1 1' && settings() === original;
    },
  };
}

describeWith(['tmux'], 'in a terminal', () => {
  test('watch follows rotation, resizing and suspension, redraws only what changed, and ends on q', async () => {
    const term = terminal();
    const { space, tmux, shows } = term;
    tmux('pipe-pane', `cat >${space.path('written')}`);
    term.type('logsieve watch path --from a.log --every 0.2s');
    await shows(/1 request .*\/first/s);
    expect(term.modes()).toBe('1 0 0');
    renameSync(space.path('a.log'), space.path('a.log.1'));
    space.write('a.log', now('/gr%F6%DFe/%1b]2;owned%07') + now('/.env', { status: 404 }));
    await shows(/3 requests.*größe\/%1B.*newest findings.*secret-file/s);
    const written = readFileSync(space.path('written'), 'utf8');
    expect(written.split('q quits'), 'once while reading, and once at the bottom').toHaveLength(3);
    expect(written).not.toContain('[2J');
    tmux('resize-window', '-x', '30', '-y', '10');
    await until(() => term.text().split('\n')[9] === 'q quits');
    tmux('send-keys', 'C-z');
    await shows(/Stopped/);
    expect(term.isRestored()).toBe(true);
    tmux('resize-window', '-x', '100', '-y', '30');
    term.type('fg; echo "status $?"');
    await until(() => term.text().split('\n')[29] === 'q quits');
    tmux('send-keys', 'q');
    await shows(/status 0/);
    expect(term.isRestored()).toBe(true);
    expect(readdirSync(space.path('tmp'))).toEqual([]);
  });

  test.each([
    ['Ctrl-C', (term) => term.tmux('send-keys', 'C-c'), /status 0/],
    ['SIGTERM', (term) => process.kill(term.pid(), 'SIGTERM'), /status 0/],
    ['SIGHUP', (term) => process.kill(term.pid(), 'SIGHUP'), /status 0/],
    ['SIGTSTP', (term) => process.kill(term.pid(), 'SIGTSTP'), /Stopped/],
    ['an error', (term) => rmSync(term.space.db), /database.*status 1/s],
  ])('watch gives the terminal back on %s', async (_, end, told) => {
    const term = terminal();
    term.space.ok(['import', 'a.log']);
    term.type('logsieve watch; echo "status $?"');
    await term.shows(/\/first/);
    end(term);
    await term.shows(told);
    expect(term.isRestored()).toBe(true);
  });

  test('watch can be killed while it is suspended', async () => {
    const term = terminal();
    term.type('logsieve watch --from a.log');
    await term.shows(/\/first/);
    term.tmux('send-keys', 'C-z');
    await term.shows(/Stopped/);
    term.type('kill %1');
    await until(() => readdirSync(term.space.path('tmp')).length === 0);
    expect(term.isRestored()).toBe(true);
  });

  test('watch of a pipe takes its keys from the terminal, and Ctrl-C stops what feeds it', async () => {
    const term = terminal();
    term.type('(cat a.log; sleep 600) | logsieve watch --from -');
    await term.shows(/\/first/);
    term.tmux('send-keys', 'C-c');
    await until(() => term.isRestored());
    term.type('cat a.log | logsieve watch --from -; echo "status $?"');
    await term.shows(/1 request .*\/first.*status 0/s);
    expect(term.isRestored()).toBe(true);
  });

  test('a terminal that closes ends watch, and leaves no file', async () => {
    const term = terminal();
    term.type('logsieve watch --from a.log');
    await term.shows(/\/first/);
    const pid = term.pid();
    term.tmux('new-window', 'sleep 600');
    term.tmux('kill-pane', '-t', '%0');
    await until(() => readdirSync(term.space.path('tmp')).length === 0);
    await until(
      () => !readdirSync('/proc').includes(String(pid)) || / Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')),
    );
  });

  test('requests --follow and triage --follow print as the log grows', async () => {
    const term = terminal();
    term.type('logsieve triage --follow --from a.log --limit 1 --fail-on medium; echo "status $?"');
    await term.shows(/Waiting for findings/);
    appendFileSync(term.space.path('a.log'), now('/.env', { status: 404 }));
    await term.shows(/medium +secret-file.*status 3/s);
    term.type('clear; logsieve requests --follow --from a.log --status 2xx --columns url');
    await term.shows(/^\/first$/m);
    appendFileSync(term.space.path('a.log'), now('/caf%C3%A9'));
    await term.shows(/^url\n\/first\n\/café$/m);
  });
});
