/** A client's id. At a shared address, its agent's id is added. */
export type Who = string;
/** A host without `www.`, or `''` if the log has none. */
type Site = string;
type PathId = number;
type AgentId = number;
/** A login's path, as `normalizedPath` spells it. */
type LoginPath = string;
/** Counted from 1970, in UTC. */
type Day = number;

/**
 * Everything that the site rules know of a site: each kind of fact, with what it is about. A fact is counted once for
 * each day or source that shows it, unless its comment says otherwise.
 */
interface FactSubjects {
  /** Counts the paths that were served. */
  served: [];
  /** A path below this first directory was served. */
  section: [section: number];
  /** A script in this language was served. */
  script: [language: string];
  /** Some client came to this script by a link. */
  'linked script': [path: PathId];
  /** Visitors' pages load this software's files. */
  runs: [site: Site, software: string];
  /** This software answers clients that are not hostile. */
  answers: [site: Site, software: string];
  /** Absolute targets name this host, and it serves them. */
  'own host': [site: Site];
  /** These count requests. */
  relayed: [];
  'not relayed': [];

  /** A visitor's page loaded this path, or linked to it. */
  published: [path: PathId];
  'dead link': [path: PathId];
  /** Crawlers or visitors still ask for missing scripts in this language. */
  'dead links in': [language: string];
  /** A hostile client asked for this path in vain. */
  probed: [path: PathId];

  /** The home page has a size in this `sizeStep`. */
  'home page': [step: number];
  /** Many pages have this size, or it is the home page's. */
  'common size': [step: number];
  /** Count the unrelated things, and the different paths, for which probes got an answer of this size. */
  'things of size': [step: number];
  'paths of size': [step: number];
  /** A probe for this thing, or this path, got an answer of this size. */
  'thing has size': [step: number, sought: string];
  'path has size': [step: number, path: string];
  /** Most of some scanner's probes got a page of their own. */
  'answers anything': [site: Site];

  /** These three count a client's attempts to log in. A try is any attempt that did not pass. */
  passes: [who: Who];
  tries: [who: Who];
  failures: [who: Who];
  'failed on': [who: Who, day: Day];
  'failed with': [who: Who, status: number];
  /** These count the attempts that passed a login. */
  passed: [login: LoginPath];
  'passed on': [login: LoginPath, day: Day];
  'passed with': [login: LoginPath, answer: 'redirect' | 'page'];
  'passed from': [login: LoginPath, origin: 'form' | 'nowhere'];
  'agent passed': [agent: AgentId];
  /** A source came only to log in, and never passed. */
  'gave up': [login: LoginPath];
  'gave up on': [login: LoginPath, day: Day];
  'agent gave up': [agent: AgentId];
  /** An attempt that did not pass got an answer of about this size. */
  'login answer': [login: LoginPath, size: number];

  /** A script got through a login after it had failed. */
  'guessed on': [day: Day];
  /** A source that loaded no assets was let into the administration. */
  'entered bare on': [day: Day];
  /** This script answered a source on this day. */
  'called on': [path: PathId, day: Day];
  /** This path of the administration turned a source away, or was opened by one of the site's people after a login. */
  guarded: [path: PathId];
  /** A crawler was served this path of the administration, so it is a login form or open to all. */
  crawled: [path: PathId];
  /** Someone who can be trusted did what only the site's own people do. */
  insider: [];
  'insider at': [network: string];
  /** Anyone may have the owner's `curl`, so a tool is known only in the section where it works. */
  'insider with': [agent: AgentId, section: number];
  /** A client without a user name wrote a file. */
  'anonymous write': [];
  /** A crawler was given a record, so records of this kind are public. */
  'public records': [section: number];
  /** A source with this agent, or at this address, went through records of this kind, one after another. */
  walked: [section: number, agent: AgentId];
  'walked on': [client: number, day: Day];
  /** A visitor read a page with a name like spam, or a program got many. */
  'spam served': [];
}

/** A 52-bit hash of a fact's kind and subject, so the stored history holds no text from a log. */
export type Fact = number;

/** Two 32-bit hashes of a text, which can be given in pieces. */
class TextHash {
  high = 0x811c_9dc5 | 0;
  low = 0x9e37_79b9 | 0;

  add(text: string): this {
    for (let i = 0; i < text.length; i++) {
      this.high = Math.imul(this.high ^ text.charCodeAt(i), 0x0100_0193);
      this.low = Math.imul(this.low ^ text.charCodeAt(i), 0x85eb_ca6b);
      this.low ^= this.low >>> 15;
    }
    return this;
  }
}

export function fact<Kind extends keyof FactSubjects>(kind: Kind, ...subject: FactSubjects[Kind]): Fact {
  const hash = new TextHash().add(kind).add('\n');
  for (let i = 0; i < subject.length; i++) (i === 0 ? hash : hash.add('\n')).add(`${subject[i]}`);
  return (hash.high >>> 12) * 2 ** 32 + (hash.low >>> 0);
}
