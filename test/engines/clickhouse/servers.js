import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { findProgram } from '../../support/find-program.js';
import { until } from '../../support/workspace.js';

export const PASSWORD = 'test-only-secret';
/** Where Debian's package zookeeper puts it. */
export const ZOOKEEPER = '/usr/share/java/zookeeper.jar';

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}

/** A kept connection would be closed by the server, unnoticed, while this process waits for a command. */
const ONCE = { headers: { connection: 'close' } };

const tags = (values) =>
  Object.entries(values)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join('');

/** The users `default` and `writer`, and one for each profile, which is a record of settings. */
function usersXml(profiles) {
  const account = (password, profile) => tags({ password, networks: '<ip>127.0.0.1</ip>', profile, quota: 'default' });
  const each = (make) => tags(Object.fromEntries(Object.keys(profiles).map((name) => [name, make(name)])));
  return `<yandex><quotas><default/></quotas><profiles><default/>${each((name) => tags(profiles[name]))}</profiles><users>
    ${tags({ default: account('', 'default'), writer: account(PASSWORD, 'default') })}${each((name) => account(PASSWORD, name))}
    </users></yandex>`;
}

function program(command, args, cwd, isReady) {
  let child;
  return {
    async start() {
      child = spawn(findProgram(command), args, { cwd, stdio: 'ignore' });
      await until(isReady, `${command} to start`);
    },
    async stop() {
      if (child?.kill('SIGKILL')) await once(child, 'exit');
    },
  };
}

function zooKeeper(space, port) {
  const config = space.write(
    'zookeeper/zoo.cfg',
    `dataDir=${space.path('zookeeper')}\nclientPortAddress=127.0.0.1\nclientPort=${port}\nforceSync=no\nadmin.enableServer=false\nmaxSessionTimeout=4000\nminSessionTimeout=1000\ntickTime=500\n`,
  );
  const java = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xmx128m', '-cp', ZOOKEEPER];
  return program('java', [...java, 'org.apache.zookeeper.server.ZooKeeperServerMain', config], space.dir, async () => {
    const socket = connect(port, '127.0.0.1').setTimeout(300, () => socket.destroy());
    socket.write('srvr');
    return (await socket.toArray()).join('').includes('Mode: standalone');
  });
}

/**
 * Servers on loopback. `clusters` has the shards of each cluster: lists of the servers that are their replicas, by
 * number, or records that hold such a list as `replicas` beside a `user` and other settings of the shard.
 */
export async function startServers(space, { count = 1, clusters = {}, profiles = {}, coordinated = false } = {}) {
  const [keeperPort, ...ports] = await freePorts(1 + 3 * count);
  const address = (port) => tags({ host: '127.0.0.1', port });
  const shardXml = (shard) => {
    const { replicas, user, ...settings } = Array.isArray(shard)
      ? { replicas: shard, internal_replication: true }
      : shard;
    const account = user ? tags({ user, password: PASSWORD }) : '';
    return `<shard>${tags(settings)}${replicas.map((i) => tags({ replica: address(ports[3 * i + 1]) + account })).join('')}</shard>`;
  };
  const configure = (i) =>
    space.write(
      `server${i}/config.xml`,
      `<yandex>${tags({
        logger: tags({ level: 'error', log: space.path(`server${i}/log`) }),
        listen_host: '127.0.0.1',
        http_port: ports[3 * i],
        tcp_port: ports[3 * i + 1],
        path: `${space.path(`server${i}/data`)}/`,
        users_config: space.write(`server${i}/users.xml`, usersXml(profiles)),
        mark_cache_size: 100_000_000,
        timezone: 'Asia/Tokyo',
        remote_servers: Object.entries(clusters)
          .map(([name, shards]) => tags({ [name]: shards.map(shardXml).join('') }))
          .join(''),
        ...(coordinated && {
          interserver_http_host: '127.0.0.1',
          interserver_http_port: ports[3 * i + 2],
          zookeeper: tags({ node: address(keeperPort) }),
          distributed_ddl: tags({ path: '/ddl' }),
          macros: tags({ shard: i >> 1, replica: `server${i}` }),
        }),
      })}</yandex>`,
    );
  const servers = Array.from({ length: count }, (_, i) => {
    const url = `http://127.0.0.1:${ports[3 * i]}`;
    const isReady = async () => (await fetch(`${url}/ping`, ONCE)).ok;
    return {
      url,
      ...program('clickhouse-server', [`--config-file=${configure(i)}`], space.dir, isReady),
      async ask(sql) {
        const response = await fetch(`${url}/?insert_distributed_sync=1`, { ...ONCE, method: 'POST', body: sql });
        const answer = (await response.text()).trim();
        if (!response.ok) throw new Error(answer);
        return answer;
      },
    };
  });
  const keeper = coordinated ? zooKeeper(space, keeperPort) : undefined;
  await keeper?.start();
  await Promise.all(servers.map((server) => server.start()));
  const stop = () => Promise.all([...servers, keeper].map((each) => each?.stop()));
  return { servers, keeper, stop };
}
