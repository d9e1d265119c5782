import { shellCommand } from '../../text/shell.js';
import { element } from './element.js';

/** A page that came over plain HTTP has no clipboard interface, but may still copy what is selected. */
async function copy(command: Element): Promise<boolean> {
  getSelection()?.selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    return true;
  } catch {
    return document.execCommand('copy');
  }
}

function withCopyButton(command: Element): HTMLElement {
  const box = element('div', { className: 'copyable' });
  const button = element('button', { type: 'button', className: 'button', textContent: 'Copy', ariaLive: 'polite' });
  button.onclick = async () => {
    button.textContent = (await copy(command)) ? 'Copied' : 'Press Ctrl-C';
    setTimeout(() => {
      button.textContent = 'Copy';
    }, 2000);
  };
  command.replaceWith(box);
  box.append(command, button);
  return box;
}

export function commandBox(text: string): HTMLElement {
  return withCopyButton(element('code', { className: 'command', textContent: text }));
}

/** A page with many rows has room for only the start of their commands, once for each list. */
function prepare(details: Element): void {
  if (details.querySelector('.copyable')) return;
  const { requests, dimension } = details.closest('.list')?.querySelector('footer')?.dataset ?? {};
  const command = details.querySelector('.command');
  const where = `${dimension}=${details.querySelector('bdi')?.textContent}`;
  if (command) withCopyButton(command);
  else if (requests) details.append(commandBox(`${requests} ${shellCommand(['--where', where])}`));
}

/** Opens a row to its command wherever it is clicked, and gives every command a button that copies it. */
export function offerCommands(): void {
  for (const command of document.querySelectorAll('#incidents .command')) withCopyButton(command);
  document.addEventListener('toggle', ({ target }) => prepare(target as Element), true);
  document.addEventListener('click', (event) => {
    const target = event.target as Element;
    const details = target.closest('.list tbody tr')?.querySelector('details');
    if (details && !details.contains(target) && getSelection()?.isCollapsed) details.open = !details.open;
  });
}
