import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { get } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { freePorts } from '../engines/clickhouse/servers.js';
import { findProgram } from '../support/find-program.js';
import { workspace } from '../support/fixtures.js';
import { describeWith } from '../support/programs.js';
import { until } from '../support/workspace.js';

describeWith(['nginx'], 'a real nginx', () => {
  test('is imported through a rotation, and a probe is followed to its client', async () => {
    const space = workspace();
    const [port] = await freePorts(1);
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
      .map((name) => `${name}_temp_path ${name};`)
      .join(' ');
    const config = `daemon off; master_process off; pid pid; events {}
      http { ${temporary} access_log access.log; server { listen 127.0.0.1:${port}; location = / { return 200; } location / { return 404; } } }`;
    const nginx = spawn(
      findProgram('nginx'),
      ['-p', space.dir, '-e', 'stderr', '-c', space.write('nginx.conf', config)],
      { stdio: 'ignore' },
    );
    onTestFinished(() => nginx.kill('SIGKILL'));
    const ask = async (path) =>
      (await once(get({ host: '127.0.0.1', port, path, agent: false }), 'response'))[0].resume();
    const logged = (text) => until(() => readFileSync(space.path('access.log'), 'latin1').includes(text));
    await until(() => ask('/'));
    await ask('/gr%F6%DFe');
    await logged('%F6');
    space.ok(['import', 'access.log*', '--quiet']);
    await ask('/img/..%C0%AFetc');
    renameSync(space.path('access.log'), space.path('access.log.1'));
    nginx.kill('SIGUSR1');
    await until(() => existsSync(space.path('access.log')));
    await ask('/after');
    await logged('/after');
    expect(space.json(['import', 'access.log*'])).toMatchObject({ new: 2, known: 2 });
    const [{ client }] = space.json(['triage']);
    expect(
      space
        .json(['requests', '--client', client])
        .map(({ path }) => path)
        .sort(),
    ).toEqual(['/', '/after', '/größe', '/img/..%C0%AFetc']);
  });
});
