import { type ComponentChildren, Fragment, h, options, type VNode } from 'preact';

/*
 * Browsers turn round whatever stands between two right-to-left words, so the second segment of a Hebrew path would be
 * shown first. Isolating each word keeps it readable, and the parts of a URL in the order in which they were sent.
 * Elements do that without adding a character to what is copied.
 */

/** The blocks that Unicode reserves for right-to-left scripts. */
const LETTER = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
/** Words with only a space between them are one phrase. */
const PHRASE = new RegExp(String.raw`(${LETTER}(?:[ \p{M}\u200c\u200d]?${LETTER}|\p{M})*)`, 'gu');
const LEFT_TO_RIGHT_MARK = '\u200e';
const ISOLATED = 'phrase';
/** These can hold nothing but text. */
const WITHOUT_ELEMENTS: readonly unknown[] = ['option', 'title', 'text', 'textarea', 'style', 'script'];

function isolated(children: ComponentChildren): ComponentChildren {
  if (Array.isArray(children)) return children.map(isolated);
  if (typeof children !== 'string' || children.search(PHRASE) < 0) return children;
  const parts = children.split(PHRASE).map((part, i) => (i % 2 === 1 ? h('bdi', { class: ISOLATED }, part) : part));
  // In a flex or grid container, each part would otherwise be an item of its own.
  return h('bdi', { dir: 'ltr' }, parts);
}

function isolateText({ type, props }: VNode<{ class?: unknown; title?: unknown }>): void {
  const isElement = typeof type === 'string';
  if (!(isElement || type === Fragment) || props.class === ISOLATED || WITHOUT_ELEMENTS.includes(type)) return;
  if (props.children) props.children = isolated(props.children);
  if (typeof props.title === 'string') props.title = props.title.replace(PHRASE, `$1${LEFT_TO_RIGHT_MARK}`);
}

let isApplied = false;

/** Applies this to all the text of every component, so that none can forget it. */
export function keepPartsInOrder(): void {
  if (isApplied) return;
  isApplied = true;
  const earlier = options.vnode;
  options.vnode = (vnode) => {
    isolateText(vnode);
    earlier?.(vnode);
  };
}
