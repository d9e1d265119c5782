import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../support/find-program.js';
import { workspace } from '../support/fixtures.js';
import { statusOf } from '../support/http-clients.js';
import { logLine } from '../support/logs.js';
import { describeWith, NAMESPACES, OWN_NAMESPACES } from '../support/programs.js';
import { ROOT, until } from '../support/workspace.js';

const LISTED = ['203.0.113.7', '2001:db8::7'];
const OTHERS = ['203.0.113.8', '2001:db8::8'];

/** A workspace whose database has a probe from each listed address. */
function attacked() {
  const space = workspace();
  const probes = LISTED.map((client) => logLine({ client, target: '/.env', status: 404 }));
  space.ok(['import', space.write('a.log', probes.join(''))]);
  return space;
}

/** A whole configuration that touches nothing outside the workspace. */
function nginxConfig(space, http) {
  const kinds = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  const temporary = kinds.map((kind) => `${kind}_temp_path ${space.path(kind)};`).join(' ');
  space.write('www/index.html', 'Welcome');
  space.write('www/own/index.html', 'Welcome');
  return space.write(
    'nginx.conf',
    `daemon off; master_process off; pid ${space.path('pid')}; events {}
     http { access_log off; root ${space.path('www')}; ${temporary} ${http} }`,
  );
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** The line that the manual says to put into each server block. */
const SERVER_LINE = /^ *(if \(\$logsieve.*)$/m.exec(readFileSync(join(ROOT, 'docs/blocking.md'), 'utf8'))[1];

describeWith(['nginx'], 'nginx behind a proxy', () => {
  /** The test is the proxy, on loopback. */
  async function serve(space, server) {
    const port = await freePort();
    const config = nginxConfig(space, `include ${space.path('list')}; server { listen 127.0.0.1:${port}; ${server} }`);
    const nginx = spawn(findProgram('nginx'), ['-e', space.path('errors'), '-c', config], { stdio: 'ignore' });
    onTestFinished(() => nginx.kill() && once(nginx, 'exit'));
    const ask = (forwardedFor, path) => statusOf({ host: '127.0.0.1', port, forwardedFor, path });
    await until(() => ask());
    return ask;
  }
  const REAL_IP = 'set_real_ip_from 127.0.0.1; real_ip_header X-Forwarded-For;';
  const OWN_RULES = 'deny 192.0.2.1; location /own/ { allow all; }';

  test.each([
    ['nginx', SERVER_LINE],
    ['nginx', `${SERVER_LINE} ${OWN_RULES}`],
    ['nginx', `${SERVER_LINE} ${OWN_RULES} ${REAL_IP}`],
    ['nginx-deny', REAL_IP],
    ['nginx-deny', `${REAL_IP} include list; deny 192.0.2.1; location /own/ { include list; allow all; }`],
  ])('--format %s refuses the listed and serves others, with: %s', async (format, server) => {
    const space = attacked();
    space.ok(['triage', '--format', format, '--output', 'list']);
    const ask = await serve(space, server);
    const forged = [`${OTHERS[0]}, ${LISTED[0]}`, `${LISTED[0]}, ${OTHERS[0]}`];
    for (const path of ['/', '/own/']) {
      const statuses = await Promise.all([...LISTED, ...OTHERS, ...forged].map((list) => ask(list, path)));
      expect(statuses).toEqual([403, 403, 200, 200, 403, 200]);
    }
    expect(readFileSync(space.path('errors'), 'utf8')).not.toMatch(/\[(?:warn|emerg)/);
  });

  test('--format nginx sees through a CDN and a named proxy, and may be empty', async () => {
    const space = attacked();
    space.ok(['triage', '--format', 'nginx', '--output', 'list', '--trusted-proxy', '198.51.100.1']);
    const ask = await serve(space, SERVER_LINE);
    const hops = ['162.158.1.1', '2606:4700::1, 10.0.0.2', '198.51.100.1', '198.51.100.2'];
    expect(await Promise.all(hops.map((hop) => ask(`${LISTED[0]}, ${hop}`)))).toEqual([403, 403, 403, 200]);
    space.ok(['triage', '--format', 'nginx', '--output', 'list', '--status', '500']);
    expect(await (await serve(space, SERVER_LINE))(LISTED[0])).toBe(200);
  });
});

describeWith(['nginx', 'nft', 'ip', NAMESPACES], 'clients that connect from addresses of their own', () => {
  /** Runs a script on the host of test/support/network.sh. Each `ask` in it prints the statuses that four clients get. */
  function onHost(space, script) {
    const { status, stdout, stderr } = spawnSync(
      findProgram('unshare'),
      [...OWN_NAMESPACES, 'sh', '-ec', `. "$SUPPORT/network.sh"\n${script}`],
      {
        cwd: space.dir,
        env: { PATH: `${process.env.PATH}:/usr/sbin`, NODE: process.execPath, SUPPORT: join(ROOT, 'test/support') },
        encoding: 'utf8',
      },
    );
    expect(status, stderr).toBe(0);
    return stdout.trimEnd().split('\n');
  }
  const SERVED = '200 200 200 200';

  test('nftables drops the listed on the web ports of the host and of a container', () => {
    const space = attacked();
    space.ok(['triage', '--format', 'nft', '--output', 'list']);
    space.ok(['triage', '--format', 'nft', '--output', 'empty', '--status', '500']);
    const listen = [80, 22, 3000].map((port) => `listen ${port}; listen [::]:${port};`).join(' ');
    nginxConfig(space, `server { ${listen} }`);
    const lines = onHost(
      space,
      `serve; serve ip netns exec container; publish 443 3000; publish 8080 80; publish 8081 3000
       ask 80 443 8080; nft -f list; nft -f list; ask 80 443 8080 22 8081
       nft add element inet logsieve ports { 8081 }; nft -f list; ask 8081
       nft -f empty; ask 80`,
    );
    const DROPPED = 'dropped dropped 200 200';
    expect(lines).toEqual([SERVED, SERVED, SERVED, DROPPED, DROPPED, DROPPED, SERVED, SERVED, DROPPED, SERVED]);
  });

  test.each([
    ['nginx', `${SERVER_LINE} deny 192.0.2.1;`],
    ['nginx-deny', ''],
  ])('nginx refuses the listed with --format %s, whoever they claim to forward', (format, server) => {
    const space = attacked();
    space.ok(['triage', '--format', format, '--output', 'list']);
    nginxConfig(space, `include ${space.path('list')}; server { listen 80; listen [::]:80; ${server} }`);
    expect(onHost(space, 'serve; ask 80')).toEqual(['403 403 200 200']);
  });
});
