import { render } from 'preact';
import { keepPartsInOrder } from '../components/writing-direction.js';
import { App } from './app.js';
import { keepFocus } from './state/focus.js';
import { applyTheme } from './state/theme.js';

applyTheme();
keepFocus();
keepPartsInOrder();
render(<App />, document.body.appendChild(document.createElement('div')));
