import { openSync } from 'node:fs';
import { isatty, ReadStream } from 'node:tty';

/* The whole terminal, for a picture that is redrawn, and given back as it was however the program ends or pauses. */

/**
 * The alternate screen, no cursor, and no wrapping: a character that the terminal draws wider must not shift the rest.
 */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[?7h\x1b[?25h\x1b[?1049l';
/** Synchronized output: terminals that support it draw everything between these two codes at once. */
const [BEGIN_UPDATE, END_UPDATE] = ['\x1b[?2026h', '\x1b[?2026l'];
const [CTRL_C, CTRL_L, CTRL_Z] = ['\x03', '\x0c', '\x1a'];
/** To `process.kill`, all the processes of this job. */
const WHOLE_JOB = 0;
const RESUME_MS = 50;

export type Picture = (width: number, height: number) => readonly string[];

export function hasScreen(): boolean {
  return process.stdout.isTTY === true && process.env.TERM !== 'dumb';
}

/** Standard input may be the log, and then keys are read from the terminal itself. */
function openKeyboard(): ReadStream | undefined {
  if (isatty(0)) return process.stdin;
  try {
    return new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    return undefined;
  }
}

export class Screen {
  readonly #keyboard = openKeyboard();
  readonly #picture: Picture;
  readonly #onQuit: () => void;
  readonly #listeners: readonly (readonly [NodeJS.EventEmitter | undefined, string, (data: Buffer) => void])[];
  #resuming: NodeJS.Timeout | undefined;
  #shown: readonly string[] = [];
  #state: 'open' | 'suspended' | 'closed' = 'suspended';

  constructor(picture: Picture, onQuit: () => void) {
    this.#picture = picture;
    this.#onQuit = onQuit;
    this.#listeners = [
      [process.stdout, 'resize', () => this.#drawAll()],
      [process, 'exit', () => this.close()],
      [process, 'SIGCONT', () => this.#resume()],
      [process, 'SIGTSTP', this.#onStop],
      [this.#keyboard, 'data', (keys) => this.#press(keys.toString())],
    ];
    // A terminal that is gone fails whatever is done with it.
    this.#keyboard?.on('error', onQuit).on('end', onQuit);
    for (const [emitter, event, listener] of this.#listeners) emitter?.on(event, listener);
    this.#enter();
  }

  /** Writes only the lines that have changed, and never clears the screen, so nothing flickers. */
  draw(): void {
    if (this.#state !== 'open') return;
    const [width, height] = [process.stdout.columns || 80, process.stdout.rows || 24];
    // Erasing the rest of a line that fills the screen would take its last character too.
    const picture = this.#picture(width - 1, height);
    const lines = Array.from({ length: height }, (_, row) => picture[row] ?? '');
    const changes = lines.map((line, row) => (line === this.#shown[row] ? '' : `\x1b[${row + 1};1H${line}\x1b[K`));
    this.#shown = lines;
    if (changes.some(Boolean)) process.stdout.write(BEGIN_UPDATE + changes.join('') + END_UPDATE);
  }

  close(): void {
    if (this.#state === 'closed') return;
    this.#leave();
    this.#state = 'closed';
    clearTimeout(this.#resuming);
    for (const [emitter, event, listener] of this.#listeners) emitter?.off(event, listener);
    this.#keyboard?.destroy();
  }

  readonly #onStop = (): void => this.#suspend(process.pid);

  #drawAll(): void {
    this.#shown = [];
    this.draw();
  }

  #enter(): void {
    // After a stop that could not be caught, the shell has changed the mode behind Node's back.
    this.#keyboard?.setRawMode(false).setRawMode(true);
    process.stdout.write(ENTER);
    this.#state = 'open';
    // The terminal may have been resized meanwhile, and then the signal went to the shell.
    process.emit('SIGWINCH');
    this.#drawAll();
  }

  #leave(): void {
    if (this.#state !== 'open') return;
    this.#state = 'suspended';
    process.stdout.write(LEAVE);
    this.#keyboard?.setRawMode(false);
  }

  /**
   * The listener is taken off so that the signal really stops this process. `kill` returns when the process is
   * continued.
   */
  #suspend(whom: number): void {
    this.#leave();
    process.off('SIGTSTP', this.#onStop);
    process.kill(whom, 'SIGTSTP');
    process.on('SIGTSTP', this.#onStop);
    this.#resume();
  }

  /**
   * `kill %1` sends a stopped job SIGTERM and SIGCONT. If we touched the terminal at once, from the background, we
   * would be stopped again before handling SIGTERM. So the screen comes back after a short delay.
   */
  #resume(): void {
    clearTimeout(this.#resuming);
    this.#resuming = setTimeout(() => this.#enter(), RESUME_MS);
  }

  /** In raw mode the terminal sends no signals, so they are sent from here. */
  #press(keys: string): void {
    if (keys.includes(CTRL_C) || /^q/i.test(keys)) this.#onQuit();
    else if (keys.includes(CTRL_Z)) this.#suspend(WHOLE_JOB);
    else if (keys.includes(CTRL_L)) this.#drawAll();
    // Whatever writes the log into the pipe must stop too, or the shell goes on waiting for it.
    if (keys.includes(CTRL_C) && !isatty(0)) process.kill(WHOLE_JOB, 'SIGINT');
  }
}
