// Colours, numbers and elements. Users' text only ever becomes a text node, or a value in a chart's data.

// Okabe and Ito's, which colour-blind readers can tell apart. Series also differ in shape.
const colours = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#6b6b6b', '#f0e442'];
const shapes = ['circle', 'square', 'triangle-up', 'diamond', 'cross', 'triangle-down', 'triangle-right'];
const colourOf = place => colours[place % colours.length];
// Paul Tol's muted set, which is as safe, for what is not a tenant.
const otherColours = ['#332288', '#cc6677', '#44aa99', '#999933', '#882255', '#88ccee', '#117733', '#ddcc77', '#aa4499'];
const otherColourOf = place => otherColours[place % otherColours.length];
const shapeOf = place => shapes[place % shapes.length];

const digitsInGroups = new Intl.NumberFormat('en', {maximumFractionDigits: 20});
const number = (value, digits = 4) => Number.isFinite(value) ? digitsInGroups.format(+value.toPrecision(digits)) : '–';
const percent = part => `${number(100 * part, 3)}%`;
const shortened = (text, most) => text.length > most ? `${text.slice(0, most - 1)}…` : text;
const least = values => values.reduce((a, b) => b < a ? b : a, Infinity);
const greatest = values => values.reduce((a, b) => b > a ? b : a, -Infinity);

// In the unit that suits `size`.
function time(seconds, digits = 4, size = seconds) {
  if (!seconds) return seconds === 0 ? '0' : '–';
  const [unit, name] = [[1, 's'], [1e-3, 'ms'], [1e-6, 'µs']].find(([unit]) => Math.abs(size) >= unit * 0.99995) ?? [1e-9, 'ns'];
  return `${number(seconds / unit, digits)} ${name}`;
}

function prefixed(value) {
  const power = Math.max(0, Math.min(5, Math.floor(Math.log10(value) / 3 + 1e-9)));
  return number(value / 1000 ** power, 3) + ['', 'k', 'M', 'G', 'T', 'P'][power];
}

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// What a command prints. Its sentences wrap, and its columns do not.
function showTable(pre, text) {
  pre.replaceChildren();
  for (const line of text.trimEnd().split(/^/m)) add(pre, 'span', {textContent: line, className: line.includes('  ') ? '' : 'prose'});
}

// A labelled choice. Its value is the place of the option.
function addChoice(parent, label, options, chosen, onchange) {
  const select = add(add(parent, 'label', {textContent: `${label} `}), 'select', {onchange, name: label});
  options.forEach((textContent, value) => add(select, 'option', {textContent, value}));
  select.value = chosen;
  return select;
}

function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], {type}));
  Object.assign(document.createElement('a'), {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// `text` may be a function that gives it.
function showTip(handler, event, item, text) {
  const tip = document.getElementById('tip') ?? add(document.body, 'div', {id: 'tip'});
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = typeof text === 'function' ? text() : text;
  const below = event.clientY + 16;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${below + tip.offsetHeight > innerHeight ? event.clientY - tip.offsetHeight - 8 : below}px`;
}
