// A table that sorts and filters all of its rows, and draws one page of them.
//
// A column has a `title`, and `value(row)`, by which it sorts. It may have `show(value, row)` for
// its cell, `text` if it holds no numbers, `bar` to draw its values, and `unsorted`.

const PAGE_ROWS = 12;
const FEWEST_TO_PAGE = 18; // a shorter table is shown whole

const figureColumn = (title, key, more) => ({title, value: (row) => row[key], ...more});
const textColumn = (title, key, more) => ({title, value: (row) => row[key], text: true, ...more});
const codeColumn = (title, key) => textColumn(title, key, {show: code});

// Digits within names sort as numbers, so that line 9 is before line 10.
const sortKey = (value) =>
  typeof value === 'string' ? value.replace(/\d+/g, (digits) => digits.padStart(20, '0')) : value;

class Table {
  // Options: `sortBy` a column's title; `place(row)` in the source; `choose(row)`; and
  // `search(text)`, which makes a test of rows.
  constructor(label, columns, rows, options = {}) {
    Object.assign(this, {columns: columns.filter(Boolean), rows, options});
    this.pageRows = rows.length < FEWEST_TO_PAGE ? FEWEST_TO_PAGE : PAGE_ROWS;
    this.most = this.columns.map(
      (column) => column.bar && greatest(rows, (row) => column.value(row) ?? 0),
    );
    this.sorted = rows;
    this.filter = '';
    this.headers = this.columns.map((column) => this.header(column));
    this.body = el('tbody', {onkeydown: (event) => this.press(event)});
    this.status = el('span.faint', {role: 'status'});
    this.node = el(
      'div.table',
      el(
        'div.scroller',
        {tabindex: -1},
        el(
          'table',
          {role: 'grid', 'aria-label': label},
          el('thead', el('tr', this.headers)),
          this.body,
        ),
      ),
      rows.length >= FEWEST_TO_PAGE && this.controls(label),
    );
    const first = this.columns.find((column) => column.title === options.sortBy);
    if (first) this.sort(first);
    else this.sift();
  }

  header(column) {
    return el(
      column.text ? 'th.text' : 'th',
      {scope: 'col'},
      column.unsorted
        ? column.title
        : el('button', {onclick: () => this.sort(column)}, column.title),
    );
  }

  controls(label) {
    const turn = (pages, sign, name) =>
      el('button.plain', sign, {
        'aria-label': name,
        onclick: () => this.draw(this.cursor + pages * this.pageRows),
      });
    const oninput = (event) => {
      this.filter = event.target.value.toLowerCase();
      this.sift();
    };
    return el(
      'div.controls',
      el('input', {
        type: 'search',
        placeholder: 'Filter',
        'aria-label': `Filter ${label}`,
        oninput,
      }),
      this.status,
      turn(-1, '‹', 'Previous page'),
      turn(1, '›', 'Next page'),
    );
  }

  // Figures start with the greatest. Rows without a value are last either way.
  sort(column) {
    const header = this.headers[this.columns.indexOf(column)];
    const before = header.getAttribute('aria-sort');
    const rises = before ? before === 'descending' : Boolean(column.text || column.rises);
    this.headers.forEach((each) => each.removeAttribute('aria-sort'));
    header.setAttribute('aria-sort', rises ? 'ascending' : 'descending');
    const keys = this.rows.map((row) => sortKey(column.value(row)));
    const compare = (a, b) =>
      (a === undefined) - (b === undefined) || (rises ? 1 : -1) * ((a > b) - (a < b));
    this.sorted = Array.from(keys.keys())
      .sort((a, b) => compare(keys[a], keys[b]))
      .map((index) => this.rows[index]);
    this.sift();
  }

  searchText(text) {
    const columns = this.columns.filter((column) => column.text);
    return (row) =>
      columns.some((column) =>
        String(column.value(row) ?? '')
          .toLowerCase()
          .includes(text),
      );
  }

  sift() {
    const search = this.options.search ?? ((text) => this.searchText(text));
    this.shown = this.filter ? this.sorted.filter(search(this.filter)) : this.sorted;
    this.draw(0);
  }

  cell(row, column, index) {
    const value = column.value(row);
    const show = column.show ?? (column.text ? String : number);
    const content = value !== undefined && show(value, row);
    if (!column.bar) return el(column.text ? 'td.text' : 'td', content);
    return el('td', el('span.bar', {'--share': value / this.most[index] || 0}, content));
  }

  draw(cursor) {
    const count = this.shown.length;
    this.cursor = clamp(cursor, 0, count - 1);
    this.first = this.cursor - (this.cursor % this.pageRows);
    const page = this.shown.slice(this.first, this.first + this.pageRows);
    refill(
      this.body,
      page.map((row, i) =>
        el(
          'tr',
          {
            tabindex: this.first + i === this.cursor ? 0 : -1,
            'aria-selected': row === this.chosen,
            onclick: () => this.go(this.first + i),
          },
          this.columns.map((column, index) => this.cell(row, column, index)),
        ),
      ),
    );
    refill(
      this.status,
      count
        ? `${number(this.first + 1)}–${number(this.first + page.length)} of ${number(count)}`
        : 'No row matches',
    );
  }

  // Within a page the rows stay, and so does any text that is selected in them.
  go(cursor) {
    this.chosen = this.shown[cursor];
    if (cursor < this.first || cursor >= this.first + this.pageRows) this.draw(cursor);
    this.cursor = cursor;
    Array.from(this.body.rows).forEach((row, i) => {
      const isCursor = this.first + i === cursor;
      fill(row, [{tabindex: isCursor ? 0 : -1, 'aria-selected': isCursor}]);
    });
    this.body.rows[cursor - this.first].focus();
    this.options.choose?.(this.chosen);
    source.show(this.options.place?.(this.chosen));
  }

  press(event) {
    const isChoice = event.key === 'Enter' || event.key === ' ';
    const next = moveCursor(event, this.cursor, this.shown.length, this.pageRows);
    if (isChoice) event.preventDefault();
    if (isChoice || next !== undefined) this.go(next ?? this.cursor);
    if (event.key === 'Enter') source.enter(this.options.place?.(this.chosen));
  }
}

// Nothing for no rows.
function table(label, columns, rows, options) {
  return rows.length > 0 && new Table(label, columns, rows, options).node;
}
