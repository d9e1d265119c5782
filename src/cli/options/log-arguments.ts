import { existsSync } from 'node:fs';

/** No command or dimension has a dot or a slash before any colon, so such a word is meant as a path. */
export function looksLikePath(word: string): boolean {
  return (
    word === '-' || /^[^\s:-][^\s:]*[./*]|^[./*]/.test(word) || (!/^[a-z-]+(?::|$)/.test(word) && existsSync(word))
  );
}

/** The shell turns `--from access.log*` into several words. Each gets a `--from` of its own. */
export function withEachFrom(args: readonly string[]): string[] {
  let follows = false;
  return args.flatMap((word, i) => {
    const isMore = follows && word !== '-' && looksLikePath(word) && existsSync(word);
    follows = isMore || args[i - 1] === '--from';
    return isMore ? ['--from', word] : word;
  });
}
