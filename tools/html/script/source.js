// The annotated source, which follows whatever is chosen elsewhere. A place in it is any object
// with `source`, such as "tcp.c:31", and the full name of that `file`.

const TOKENS = new RegExp(
  [
    String.raw`(\/\/.*|\/\*.*?(?:\*\/|$))`,
    String.raw`("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')`,
    String.raw`\b(if|else|for|while|do|switch|case|default|break|continue|goto|return)\b`,
  ].join('|'),
);

function highlight(text) {
  const styles = [undefined, 'span.faint', 'span', 'b'];
  return text.split(TOKENS).map((piece, i) => piece && (i % 4 ? el(styles[i % 4], piece) : piece));
}

const baseName = (path) => path.slice(path.lastIndexOf('/') + 1);
const lineOf = (place) => Number(/:(\d+)$/.exec(place.source)?.[1]);

class Source {
  constructor(files) {
    files.sort((a, b) => baseName(a.file).localeCompare(baseName(b.file), 'en'));
    this.files = new Map(files.map((file) => [file.file, {...file, notes: new Map()}]));
    this.onPath = new Set();
  }

  // What is to be said of a line. Undefined if the page does not have its file.
  note(place) {
    const notes = this.files.get(place?.file)?.notes;
    const line = notes && lineOf(place);
    if (!line) return undefined;
    if (!notes.has(line)) notes.set(line, {remarks: new Map(), read: new Set(), write: new Set()});
    return notes.get(line);
  }

  remark(place, text, style = 'warning') {
    this.note(place)?.remarks.set(text, style);
  }

  // Puts figures in the margin, unless it has some. Each entry is a place and a value.
  gauge(title, entries, format) {
    if (this.margin) return;
    this.margin = {title, format, most: 0};
    for (const [place, value] of entries) {
      const note = this.note(place);
      if (!note) continue;
      note.value = (note.value ?? 0) + value;
      this.margin.most = Math.max(this.margin.most, note.value);
    }
  }

  markPath(places) {
    this.onPath = new Set(places.map((place) => this.note(place)));
    this.listing?.draw();
  }

  itemsOf(file) {
    const numbers = new Set([...Object.keys(file.lines ?? {}).map(Number), ...file.notes.keys()]);
    return [...numbers]
      .sort((a, b) => a - b)
      .flatMap((line, i, lines) => {
        const note = file.notes.get(line);
        return [
          ...(file.lines && i > 0 && line > lines[i - 1] + 1 ? [{isGap: true}] : []),
          {
            line,
            note,
            text: file.lines
              ? file.lines[line]
              : [...new Set([...note.read, ...note.write])].join(', '),
          },
          ...Array.from(note?.remarks ?? [], ([remark, style]) => ({remark, style})),
        ];
      });
  }

  draw({line, note, text, remark, style, isGap}) {
    const hasValue = note?.value !== undefined;
    return el(
      `div.row${note ? '' : '.context'}${note && this.onPath.has(note) ? '.on' : ''}`,
      {role: 'option'},
      this.margin &&
        el(
          'span.bar.margin',
          {'--share': note?.value / this.margin.most || 0},
          hasValue && this.margin.format(note.value),
        ),
      el(
        'span.kinds',
        note?.read.size > 0 && el('span.read', 'r'),
        note?.write.size > 0 && el('span.write', 'w'),
      ),
      el('span.number', isGap ? '⋮' : line),
      remark
        ? el(`span.remark.${style}`, `${style === 'warning' ? '▲' : '↳'} ${remark}`)
        : el('span.words', highlight(text ?? '')),
    );
  }

  describe({note}) {
    const list = (verb, names) =>
      names?.size > 0 &&
      el(
        'div',
        el('span.faint', verb),
        [...names].slice(0, 24).join(', '),
        names.size > 24 && ', …',
      );
    return [list('reads ', note?.read), list('writes ', note?.write)];
  }

  open(file) {
    this.file = file;
    fill(this.picker, [{title: file.file}]).selectedIndex = [...this.files.values()].indexOf(file);
    const notice = !file.lines
      ? 'The text of this file is not in the page. --sources FOLDER says where a page may read.'
      : file.changed && 'This file is newer than the result, so its lines may have moved.';
    refill(this.notice, notice).hidden = !notice;
    const items = this.itemsOf(file);
    this.listing.set(
      items,
      items.findIndex((item) => item.note),
    );
  }

  show(place) {
    const file = this.listing && this.files.get(place?.file);
    if (!file) return false;
    if (file !== this.file) this.open(file);
    const line = lineOf(place);
    this.listing.reveal(
      Math.max(
        0,
        this.listing.items.findIndex((item) => item.line === line),
      ),
    );
    return true;
  }

  // Takes the focus there, until Escape.
  enter(place) {
    if (!this.show(place)) return;
    this.caller = document.activeElement;
    this.listing.box.focus();
  }

  link(place, attributes = {tabindex: -1}) {
    if (!this.note(place)) return el('span.place', place?.source);
    const onclick = (event) => {
      event.stopPropagation();
      this.enter(place);
    };
    return el('button.place', attributes, {title: place.file, onclick}, place.source);
  }

  // A file's folder is given only where another has the same name.
  shortNames() {
    const names = [...this.files.keys()].map(baseName);
    const isShared = (i) => names[i] === names[i - 1] || names[i] === names[i + 1];
    return [...this.files.keys()].map((path, i) =>
      isShared(i) ? `${names[i]} (${path})` : names[i],
    );
  }

  pane() {
    if (!this.files.size) return false;
    const files = [...this.files.values()];
    this.listing = new Listing({
      label: 'Source lines',
      role: 'listbox',
      draw: (item) => this.draw(item),
      describe: (item) => this.describe(item),
      press: (key) => key === 'Escape' && this.caller?.focus(),
    });
    this.picker = el(
      'select',
      this.shortNames().map((name) => el('option', name)),
      {'aria-label': 'Source file', onchange: () => this.open(files[this.picker.selectedIndex])},
    );
    this.notice = el('p.notice');
    this.open(files.find((file) => file.lines) ?? files[0]);
    return section(
      'Source',
      el('div.controls', this.picker, el('span.faint', this.margin?.title)),
      this.notice,
      this.listing.node,
    );
  }
}

const source = new Source(takeJson('sources'));

const placeColumn = (title, place = itself) => ({
  title,
  text: true,
  value: (row) => place(row)?.source,
  show: (_, row) => source.link(place(row)),
});
