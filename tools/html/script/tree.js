// The tree of a function's paths, as tools/html/tree.c writes it. Nodes are in preorder, so a
// fork's first side follows it, and a node's subtree is the nodes from it up to its `ends`.

class Tree {
  constructor(data) {
    Object.assign(this, data);
    this.nodes = unpack(data.nodes).map((index) => data.steps[index]);
    this.calls = data.calls && unpack(data.calls);
    this.link();
    this.weigh(this.calls, this.calls ? 'recorded calls' : 'paths');
  }

  isFork(node) {
    return this.nodes[node].first !== undefined;
  }

  link() {
    this.ends = new Int32Array(this.nodes.length);
    this.parents = new Int32Array(this.nodes.length);
    for (let node = this.nodes.length - 1; node >= 0; node--) {
      this.ends[node] = node + 1;
      if (!this.isFork(node)) continue;
      const second = this.ends[node + 1];
      this.ends[node] = this.ends[second];
      this.parents[node + 1] = this.parents[second] = node;
    }
  }

  // Counts the paths before each node, and their weight: 1 each, without `weights`.
  weigh(weights, unit) {
    this.unit = unit;
    this.leaves = [undefined]; // by the path's number
    this.pathsBefore = new Int32Array(this.nodes.length + 1);
    this.weightBefore = new Float64Array(this.nodes.length + 1);
    this.nodes.forEach((step, node) => {
      const weight = step.end ? (weights?.[this.pathsBefore[node]] ?? 1) : 0;
      if (step.end) this.leaves.push(node);
      this.pathsBefore[node + 1] = this.leaves.length - 1;
      this.weightBefore[node + 1] = this.weightBefore[node] + weight;
    });
  }

  pathsIn(node) {
    return this.pathsBefore[this.ends[node]] - this.pathsBefore[node];
  }

  weightOf(node) {
    return this.weightBefore[this.ends[node]] - this.weightBefore[node];
  }

  shareOf(node) {
    return this.weightOf(node) / this.weightOf(0) || 0;
  }

  endOf(path) {
    return this.nodes[this.leaves[path]];
  }

  isOnPath(node, path) {
    return node <= this.leaves[path] && this.leaves[path] < this.ends[node];
  }

  routeOf(path) {
    const route = [this.leaves[path]];
    while (route.at(-1)) route.push(this.parents[route.at(-1)]);
    return route.reverse();
  }

  branchTo(node) {
    const parent = this.parents[node];
    return node === parent + 1 ? this.nodes[parent].first : this.nodes[parent].second;
  }

  conditionsOf(path) {
    return this.routeOf(path)
      .slice(1)
      .map((node) => this.branchTo(node));
  }

  placesOf(node) {
    return this.stretches[this.nodes[node].stretch].places;
  }

  // A test of paths: whether their number, their end, or one of their conditions has that text.
  search(text) {
    const answers = new Map();
    const has = (words) =>
      answers.get(words) ?? answers.set(words, words.toLowerCase().includes(text)).get(words);
    const isFound = new Uint8Array(this.nodes.length);
    for (let node = 1; node < this.nodes.length; node++) {
      isFound[node] = isFound[this.parents[node]] || has(this.branchTo(node));
    }
    return (path) =>
      path === Number(text) || isFound[this.leaves[path]] || has(this.endOf(path).end);
  }

  // For each place, the share that runs it. A path counts once, however often it comes there.
  reach() {
    const shares = new Float64Array(this.places.length);
    const countedUpTo = new Int32Array(this.places.length);
    for (let node = 0; node < this.nodes.length; node++) {
      for (const place of this.placesOf(node)) {
        if (node < countedUpTo[place]) continue;
        shares[place] += this.shareOf(node);
        countedUpTo[place] = this.ends[node];
      }
    }
    return this.places.map((place, index) => [place, shares[index]]);
  }

  annotate() {
    source.gauge(`Share of the ${this.unit} that run a line`, this.reach(), percent);
    for (const row of this.rows) {
      if (row.style !== 'read' && row.style !== 'write') continue;
      source.note(this.places[row.place])?.[row.style].add(row.field ?? row.text);
    }
    for (const step of this.steps) {
      if (step.hint) source.remark(this.places[step.place], step.reason);
    }
  }
}

// The path that is chosen, which every view of paths follows.
const choice = {
  path: 0,
  followers: [],
  set(path, origin) {
    this.path = path;
    this.followers.forEach((follow) => follow(path, origin));
  },
};

// As in the terminal: the side with less below it branches off, and the other is the trunk.
class TreeView {
  constructor(tree) {
    this.tree = tree;
    this.opened = new Set(); // the first sides of forks
    this.revealed = []; // of those, the ones that are open only for the chosen path
    this.listing = new Listing({
      label: 'Path tree',
      role: 'tree',
      draw: (item) => this.draw(item),
      describe: (item) => this.describe(item),
      move: (item) => this.move(item),
      click: (item) => item.isBranch && this.toggle(item),
      press: (key, item) => this.press(key, item),
    });
    this.openAll(0, 40);
    this.list(0);
    choice.followers.push((path, origin) => this.follow(path, origin));
  }

  // Opens a subtree, unless it has more paths than that.
  openAll(root, most) {
    if (this.tree.pathsIn(root) > most) return;
    for (let node = root; node < this.tree.ends[root]; node++) this.opened.add(node);
  }

  addTrunk(items, node, depth) {
    const {tree} = this;
    for (; ; node = tree.ends[node + 1]) {
      const step = tree.nodes[node];
      for (const row of tree.stretches[step.stretch].rows) {
        items.push({node, depth, row: tree.rows[row], place: tree.rows[row].place});
      }
      if (!tree.isFork(node)) return step.end && this.addEnd(items, node, depth);
      const isBranch = tree.pathsIn(node + 1) > 0;
      const side = isBranch ? node + 1 : tree.ends[node + 1];
      items.push({node: side, depth, isBranch, condition: tree.branchTo(side), place: step.place});
      if (isBranch && this.opened.has(side)) this.addTrunk(items, side, depth + 1);
    }
  }

  addEnd(items, node, depth) {
    const {place, reason, example, hint} = this.tree.nodes[node];
    const remark = (style, lead, text) =>
      text && items.push({node, depth, place, row: {style, joint: '  ', lead: lead + text}});
    items.push({node, depth, place, path: this.tree.pathsBefore[node] + 1});
    remark('warning', '', reason);
    remark('faint', 'for example ', example);
    remark('faint', 'to go on, ', hint);
  }

  list(cursor) {
    const items = [];
    this.addTrunk(items, 0, 0);
    this.listing.set(items, cursor);
  }

  words({node, row, path, condition, isBranch}) {
    if (row) {
      return [
        row.joint && el('span.faint', row.joint),
        el(`span.${row.style}`, row.lead),
        row.field ? [row.field, el('span.faint', `  ${row.text}`)] : row.text,
      ];
    }
    if (path) {
      const end = this.tree.nodes[node];
      const length = (one, many) =>
        end[`all_${many}`] ? `${end[`all_${many}`]} ${many}` : counted(end[many], one, many);
      return [
        el(end.end === 'return' ? 'b.good' : 'b.warning', `path ${path}: ${end.end}`),
        el(
          'span.faint',
          `  ${length('instruction', 'instructions')}, ${length('access', 'accesses')}`,
        ),
      ];
    }
    const paths = this.tree.pathsIn(node);
    return [
      el('b', isBranch ? 'if ' : 'when ', condition),
      isBranch && paths > 1 && el('span.faint', `  ${counted(paths, 'path')}`),
    ];
  }

  draw(item) {
    const {node, depth, row, isBranch, path} = item;
    const share = this.tree.shareOf(node);
    const isOpen = isBranch ? this.opened.has(node) : undefined;
    return el(
      this.tree.isOnPath(node, choice.path) ? 'div.row.on' : 'div.row',
      {role: 'treeitem', 'aria-level': depth + 1, 'aria-expanded': isOpen},
      el('span.bar.margin', {'--share': share}, !row && percent(share)),
      el('span.indent', {'--depth': depth}),
      el(`span.joint${isBranch ? '.fork' : ''}${path ? '.end' : ''}`),
      el('span.words', this.words(item)),
      el('span.place', this.tree.places[item.place]?.source),
    );
  }

  describe(item) {
    const {tree} = this;
    const weight =
      tree.unit === 'recorded calls'
        ? `${number(tree.weightOf(item.node))} recorded calls`
        : tree.unit !== 'paths' && `${percent(tree.shareOf(item.node))} of the ${tree.unit}`;
    const paths = `${number(tree.pathsIn(item.node))} of ${counted(tree.pathsIn(0), 'path')}`;
    return [
      el('div', this.words(item)),
      el('div.faint', `Through here: ${paths}`, weight && `, ${weight}`),
    ];
  }

  move(item) {
    if (item.path) choice.set(item.path, this);
    source.show(this.tree.places[item.place]);
  }

  toggle(item) {
    this.revealed = [];
    if (!this.opened.delete(item.node)) this.opened.add(item.node);
    this.list(this.listing.cursor);
  }

  press(key, item) {
    const {items, cursor} = this.listing;
    const isOpen = item.isBranch && this.opened.has(item.node);
    if (key === 'Enter') {
      source.enter(this.tree.places[item.place]);
    } else if (key === '*' && item.isBranch) {
      this.opened.add(item.node);
      this.openAll(item.node, 20000);
      this.list(cursor);
    } else if (item.isBranch && (key === ' ' || key === (isOpen ? 'ArrowLeft' : 'ArrowRight'))) {
      this.toggle(item);
    } else if (key === 'ArrowRight' && isOpen) {
      this.listing.go(cursor + 1);
    } else if (key === 'ArrowLeft' && item.depth) {
      this.listing.go(items.findLastIndex((other, i) => i < cursor && other.depth < item.depth));
    } else {
      return key === ' ';
    }
    return true;
  }

  follow(path, origin) {
    const {tree} = this;
    const route = tree.routeOf(path);
    source.markPath(
      route.flatMap((node) => tree.placesOf(node)).map((index) => tree.places[index]),
    );
    if (origin === this) return this.listing.draw();
    this.revealed.forEach((node) => this.opened.delete(node));
    this.revealed = route.filter((node) => !this.opened.has(node));
    this.revealed.forEach((node) => this.opened.add(node));
    this.list(0);
    if (origin === choice && !tree.chosen) return; // a page opens at the function's entry
    this.listing.reveal(this.listing.items.findIndex((item) => item.path === path));
  }
}

function treeSection(tree) {
  tree.annotate();
  return section(
    'Path tree',
    el(
      'p.faint',
      `Bars are shares of the ${tree.unit}. `,
      'A branch is indented; what does not take it goes on below.',
      tree.shortened && ' Long stretches are shortened; show --all lists them whole.',
    ),
    new TreeView(tree).listing.node,
  );
}
