import { Follower } from '../../dist/ingest/follow/follower.js';
import { WriteSession } from '../../dist/store/sessions/session.js';

/** The follower of `import --follow`, which here looks at its files when it is told to instead of by the clock. */
export async function startFollower({ db }, paths, options = {}) {
  const session = await WriteSession.open(db, { create: true });
  const follower = new Follower(session, paths, { db, ...options });
  return {
    summary: follower.summary,
    poll: () => follower.poll(),
    async stop() {
      await follower.poll(true);
      await follower.close();
      await session.end({});
      return follower.summary;
    },
  };
}
