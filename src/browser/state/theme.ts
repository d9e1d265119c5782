/* Light or dark follows the system until someone chooses. The choice is the person's, so it is not in the URL. */

const KEY = 'logsieve-theme';
const system = matchMedia('(prefers-color-scheme: dark)');
const { dataset } = document.documentElement;

function isDark(): boolean {
  return dataset.theme ? dataset.theme === 'dark' : system.matches;
}

/** A browser may be set to refuse all storage. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    // The choice then lasts as long as the page.
  }
}

export function applyTheme(): void {
  withStorage((storage) => {
    dataset.theme = storage.getItem(KEY) ?? '';
  });
}

export function switchTheme(): void {
  const theme = isDark() === system.matches ? (isDark() ? 'light' : 'dark') : '';
  dataset.theme = theme;
  withStorage((storage) => storage.setItem(KEY, theme));
}
