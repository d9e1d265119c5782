import { h } from 'preact';
import { render } from 'preact-render-to-string';
import { expect, test } from 'vitest';
import { only } from '../../src/components/address.js';
import { InExplorer, Link } from '../../src/components/link.js';
import { SurfaceContext } from '../../src/components/surface.js';

test('a link is one in the explorer, and text on the static page', () => {
  const parts = [h(Link, { to: [only('path', '/a&b')] }, '<b>'), h(InExplorer, { otherwise: 'page' }, 'explorer')];
  const urlOf = (change) => {
    const address = new URLSearchParams();
    change(address);
    return `?${address}`;
  };
  const on = (value) => render(h(SurfaceContext.Provider, { value }, parts));
  expect(on({ navigation: { urlOf } })).toBe('<a href="?where=path%3D%2Fa%26b">&lt;b></a>explorer');
  expect(on({})).toBe('<span>&lt;b></span>page');
});
