// The files of this folder are joined into one script, in the order of ../CMakeLists.txt.
// This one reads the page's parts, makes elements, and words numbers. Text gets into the document
// only through el(), as text nodes: the page's policy forbids every way to parse markup.
'use strict';

// As in tools/show/escape.c, but for the tab.
const CONTROLS = /[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

function visible(text) {
  return String(text).replace(CONTROLS, (control) => {
    const digits = control.charCodeAt(0).toString(16);
    return digits.length > 2 ? `\\u${digits}` : `\\x${digits.padStart(2, '0')}`;
  });
}

function setProperty(node, key, value) {
  if (key.startsWith('on')) node.addEventListener(key.slice(2), value);
  else if (key.startsWith('--')) node.style.setProperty(key, value);
  else if (value !== undefined) node.setAttribute(key, visible(value));
}

// Each of the contents is text, a node, an array of contents, or an object of attributes, `--css`
// variables and `onevent` listeners. What is false or absent is skipped.
function fill(node, contents) {
  for (const item of contents) {
    if (item === false || item === undefined || item === null) continue;
    if (Array.isArray(item)) fill(node, item);
    else if (item instanceof Node) node.append(item);
    else if (typeof item !== 'object') node.append(visible(item));
    else Object.entries(item).forEach(([key, value]) => setProperty(node, key, value));
  }
  return node;
}

function refill(node, ...contents) {
  node.replaceChildren();
  return fill(node, contents);
}

// `name` is such as 'span.faint.code'. With 'svg:' before it, it is of a drawing.
function el(name, ...contents) {
  const [tag, ...classes] = name.split('.');
  const node = tag.startsWith('svg:')
    ? document.createElementNS('http://www.w3.org/2000/svg', tag.slice('svg:'.length))
    : document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  return fill(node, contents);
}

// A JSON part, or undefined. It is read once, and its text is then let go.
function takeJson(name, revive) {
  const part = document.getElementById(`${name}-json`);
  part?.remove();
  return part ? JSON.parse(part.textContent, revive) : undefined;
}

// The lines of a part of words.
function takeWords(name) {
  const part = document.getElementById(name);
  part?.remove();
  return part
    ? part.textContent
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean)
    : [];
}

// Undoes lw_packer.
function unpack(packed) {
  const numbers = [];
  let last = 0;
  for (const item of packed) {
    const [difference, repeats] = Array.isArray(item) ? item : [item, 1];
    for (let i = 0; i < repeats; i++) numbers.push((last += difference));
  }
  return numbers;
}

const itself = (value) => value;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const greatest = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const joined = (items, joint) => items.flatMap((item, i) => (i ? [joint, item] : [item]));

const DECIMALS = new Intl.NumberFormat('en-US', {maximumFractionDigits: 2});
const DIGITS = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 2});
const SHORT = new Intl.NumberFormat('en-US', {notation: 'compact', maximumSignificantDigits: 3});

const number = (value) => (Math.abs(value) < 0.1 ? DIGITS : DECIMALS).format(value);
const brief = (value) => (value < 1000 ? number(value) : SHORT.format(value));
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

function percent(share) {
  if (share > 0 && share < 0.0005) return '<0.1%';
  if (share > 0.9995 && share < 1 - 1e-7) return '>99.9%';
  const isExtreme = (share > 0 && share < 0.0095) || (share > 0.9905 && share < 0.9995);
  return `${(100 * share).toFixed(isExtreme ? 1 : 0)}%`;
}

function duration(nanoseconds) {
  const unit = clamp(Math.floor(Math.log10(nanoseconds / 0.9995) / 3), 0, 3);
  return `${Number((nanoseconds / 1000 ** unit).toPrecision(3))} ${['ns', 'µs', 'ms', 's'][unit]}`;
}

function section(title, ...contents) {
  const id = title.toLowerCase().replace(/\W+/g, '-');
  return el(
    'section',
    {id, 'aria-labelledby': `${id}-title`},
    el('h2', {id: `${id}-title`}, title),
    contents,
  );
}

// Pairs of a term and its description. Those with no description are left out.
function facts(pairs) {
  const given = pairs.filter(([, text]) => text?.length || text instanceof Node);
  return (
    given.length > 0 &&
    el(
      'dl',
      given.map(([term, text]) => [el('dt', term), el('dd', text)]),
    )
  );
}

const code = (text) => el('code', text);
const codeList = (texts) => joined(texts.map(code), ', ');
const block = (text) =>
  el(
    'pre.block',
    {tabindex: 0},
    text
      .trimEnd()
      .split('\n')
      .map((line) => el('div', line || ' ')),
  );

// Where a key takes a cursor among `count` rows, of which `page` are in view; or undefined.
function moveCursor(event, cursor, count, page) {
  const steps = {
    ArrowDown: 1,
    ArrowUp: -1,
    j: 1,
    k: -1,
    PageDown: page,
    PageUp: -page,
    End: count,
    Home: -count,
  };
  if (!Object.hasOwn(steps, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  return clamp(cursor + steps[event.key], 0, count - 1);
}
