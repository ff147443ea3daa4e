// A scrolling list of rows of one height, with a cursor. Of a long one, only what is in view is in
// the document. More about the cursor's row is given below them.

const ROW_HEIGHT = 20; // as in the style sheet
const MOST_DRAWN_WHOLE = 400; // so that the browser's own search finds them
const SPARE_ROWS = 20;

let listingCount = 0;

class Listing {
  // `view` has `label`, `role`, `draw(item)` and `describe(item)`; and perhaps `move(item)`,
  // `click(item)`, and `press(key, item)`, which returns whether it took the key.
  constructor(view) {
    Object.assign(this, {view, items: [], cursor: 0, id: `listing-${++listingCount}`});
    this.rows = el('div.rows');
    this.box = el('div.listing', this.rows, {
      role: view.role,
      'aria-label': view.label,
      tabindex: 0,
      onscroll: () => this.items.length > MOST_DRAWN_WHOLE && this.draw(),
      onkeydown: (event) => this.press(event),
    });
    this.detail = el('div.detail');
    this.node = el('div.framed', this.box, this.detail);
  }

  set(items, cursor) {
    this.items = items;
    this.cursor = clamp(cursor, 0, items.length - 1);
    this.rows.style.height = `${items.length * ROW_HEIGHT}px`;
    this.draw();
  }

  range() {
    if (this.items.length <= MOST_DRAWN_WHOLE) return [0, this.items.length];
    const top = Math.floor(this.box.scrollTop / ROW_HEIGHT);
    const end = top + Math.ceil(window.innerHeight / ROW_HEIGHT) + SPARE_ROWS;
    return [Math.max(0, top - SPARE_ROWS), Math.min(end, this.items.length)];
  }

  draw() {
    const [first, end] = this.range();
    this.rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
    refill(
      this.rows,
      this.items.slice(first, end).map((item, i) =>
        fill(this.view.draw(item), [
          {
            id: `${this.id}-${first + i}`,
            onclick: () => {
              this.go(first + i);
              this.view.click?.(item);
            },
          },
        ]),
      ),
    );
    this.mark();
  }

  mark() {
    const id = `${this.id}-${this.cursor}`;
    this.rows.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
    this.rows.querySelector(`#${id}`)?.setAttribute('aria-selected', true);
    this.box.setAttribute('aria-activedescendant', id);
    refill(this.detail, this.items.length > 0 && this.view.describe(this.items[this.cursor]));
  }

  // A row next to the view comes just into it, and a far one to its middle.
  reveal(cursor) {
    const {scrollTop, clientHeight} = this.box;
    const top = cursor * ROW_HEIGHT;
    const near = clamp(scrollTop, top + 3 * ROW_HEIGHT - clientHeight, top - 2 * ROW_HEIGHT);
    this.box.scrollTop =
      Math.abs(near - scrollTop) > 3 * ROW_HEIGHT ? top - clientHeight / 2 : near;
    this.cursor = cursor;
    if (this.items.length > MOST_DRAWN_WHOLE) this.draw();
    else this.mark();
  }

  go(cursor) {
    this.reveal(cursor);
    this.view.move?.(this.items[cursor]);
  }

  press(event) {
    if (!this.items.length) return;
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const next = moveCursor(event, this.cursor, this.items.length, page);
    if (next !== undefined) this.go(next);
    else if (!event.altKey && this.view.press?.(event.key, this.items[this.cursor])) {
      event.preventDefault();
    }
  }
}
