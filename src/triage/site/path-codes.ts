import { maySeekSecret } from '../rules/files.js';
import { type PathTraits, pathTraits } from './path-traits.js';
import { TOPICS, type Topic } from './topics.js';

/*
 * Nearly all paths are ordinary pages and assets, whose traits fit into one number, the path's code. So millions of
 * paths take little memory, and the parser can compute each code during the import.
 */

const [ORDINARY, FRONT, CONTENT, PAGE, FILE] = [1, 2, 4, 8, 16];
/** Above the flags are the topic's place in its list, and then the section. */
const [TOPIC_AT, SECTION_AT] = [5, 8];

/** Returns 0 if the traits do not fit into a code. */
export function codeOfTraits(traits: PathTraits): number {
  const { role, section, script, isContent, isFile, isFront, software, probe, login, secret, topic } = traits;
  if (script || software || probe || login || secret || (role !== 'page' && role !== 'asset')) return 0;
  const flags = (isFront ? FRONT : 0) | (isContent ? CONTENT : 0) | (role === 'page' ? PAGE : 0) | (isFile ? FILE : 0);
  return (section << SECTION_AT) | (topic ? (TOPICS.indexOf(topic) + 1) << TOPIC_AT : 0) | flags | ORDINARY;
}

/** Returns the code of a path that needs no decoding, or 0 if the rules have to look at it. */
export function codeOfPath(path: string): number {
  return maySeekSecret(path) ? 0 : codeOfTraits(pathTraits(path, undefined));
}

export function sectionOfCode(code: number): number {
  return code >> SECTION_AT;
}

export function topicOfCode(code: number): Topic | undefined {
  const place = (code & ((1 << SECTION_AT) - 1)) >> TOPIC_AT;
  return place === 0 ? undefined : TOPICS[place - 1];
}

export function isAssetCode(code: number): boolean {
  return code !== 0 && (code & PAGE) === 0;
}

export function isFrontCode(code: number): boolean {
  return (code & FRONT) !== 0;
}

export function traitsOfCode(code: number): PathTraits {
  // These are all the fields of `pathTraits` in its order, so that V8 sees one kind of object in the rules.
  return {
    role: code & PAGE ? 'page' : 'asset',
    section: sectionOfCode(code),
    script: undefined,
    isContent: (code & CONTENT) !== 0,
    isFile: (code & FILE) !== 0,
    isIcon: false,
    isPageScript: false,
    isRobots: false,
    isFront: isFrontCode(code),
    isEndpoint: false,
    software: undefined,
    topic: topicOfCode(code),
    probe: undefined,
    login: undefined,
    secret: undefined,
  };
}
