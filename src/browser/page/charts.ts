import { element } from './element.js';

const HINT = 'Hover, or focus and use the arrow keys, for exact values.';

/** Tells a chart's values, by pointer or keyboard. */
export function addReadout(card: Element): void {
  const plot = card.querySelector('.points') as HTMLElement;
  const points = [...plot.querySelectorAll('.point')];
  const rowLength = plot.querySelector('tr')?.querySelectorAll('.point').length ?? 0;
  const readout = element('p', { className: 'readout note', textContent: HINT, ariaLive: 'polite' });
  const steps: Readonly<Record<string, number>> = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -rowLength,
    ArrowDown: rowLength,
    Home: -points.length,
    End: points.length,
  };
  let current = 0;

  function show(index?: number): void {
    points[current].classList.remove('current');
    current = Math.max(0, Math.min(points.length - 1, index ?? current));
    const point = points[current];
    point.classList.toggle('current', index !== undefined);
    readout.textContent = index === undefined ? HINT : (point.getAttribute('title') ?? point.textContent);
  }

  plot.tabIndex = 0;
  plot.addEventListener('focus', () => show(current));
  plot.addEventListener('blur', () => show());
  plot.addEventListener('pointerleave', () => document.activeElement === plot || show());
  plot.addEventListener('keydown', (event) => {
    if (!steps[event.key]) return;
    event.preventDefault();
    show(current + steps[event.key]);
  });
  points.forEach((point, index) => {
    point.addEventListener('pointerenter', () => show(index));
  });
  card.append(readout);
}
