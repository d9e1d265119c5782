import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ComponentChildren, JSX } from 'preact';
import { render } from 'preact-render-to-string';
import { keepPartsInOrder } from '../components/writing-direction.js';
import { PACKAGE_VERSION, packageFile } from '../package-files.js';
import { printable } from '../text/printable.js';

keepPartsInOrder();

function bundled(name: string): { text: string; source: string } {
  const text = readFileSync(packageFile(`dist/browser/${name}`), 'utf8');
  return { text, source: `'sha256-${createHash('sha256').update(text).digest('base64')}'` };
}

/** Preact escapes all text. A page has thousands of cells, so their end tags, which HTML does not need, are left out. */
function markupOf(element: JSX.Element): string {
  return render(element)
    .replace(/<\/t[dhr]>/g, '')
    .replace(/[^ -~]+/g, printable);
}

/** One file with its styles and script, which may load nothing else. */
export function htmlDocument(title: string, content: ComponentChildren, footnote?: string): string {
  const [style, script] = [bundled('page.css'), bundled('page.js')];
  const policy = `default-src 'none'; style-src ${style.source}; script-src ${script.source}; img-src data:; base-uri 'none'; form-action 'none'`;
  const head = markupOf(
    <>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content={policy} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="format-detection" content="telephone=no, email=no, address=no" />
      <link rel="icon" href="data:," />
      <title>{title}</title>
    </>,
  );
  const body = markupOf(
    <>
      {content}
      <footer class="about">
        Made by logsieve {PACKAGE_VERSION}. {footnote}
      </footer>
    </>,
  );
  return `<!doctype html><html lang="en"><head>${head}<style>${style.text}</style></head><body>${body}<script type="module">${script.text}</script></body></html>\n`;
}
