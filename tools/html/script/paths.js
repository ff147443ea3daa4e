// Tables of paths, for `show` and the projectors. A row is a path's `number` and its `answer`.

const LAST_CONDITIONS = 24; // more than a cell has room for

// Undoes lw_path_table. A diff has a second number in each row.
function unpackPaths({rows, order, numbers}) {
  const [first, second] = numbers.map(unpack);
  return unpack(order).map((index, i) => ({
    number: second[i] ?? first[i],
    oldNumber: first[i],
    answer: rows[index],
  }));
}

const answerColumn = (title, value, more) => ({title, value: (row) => value(row.answer), ...more});
const weightColumn = answerColumn('weight', (answer) => answer.weight, {show: percent, bar: true});

function wholeCondition(tree, path) {
  const conditions = tree.conditionsOf(path).map((text) => el('span.clause', text));
  return code(conditions.length ? joined(conditions, ' && ') : 'true');
}

// The last branches are what tells a path from its neighbours, so it is the start that is cut off.
function conditionColumn(tree) {
  const show = (path) => {
    const {end} = tree.endOf(path);
    const tail = tree.conditionsOf(path).slice(-LAST_CONDITIONS).join(' && ') || 'true';
    return el('span.cut', end !== 'return' && el('span.tag.warning', end), el('span', code(tail)));
  };
  return {title: 'condition', text: true, unsorted: true, value: (row) => row.number, show};
}

// The tree takes the weights of a mix, unless they are its own.
function adoptWeights(tree, rows) {
  const differs = ({number: path, answer}) =>
    Math.abs(answer.weight - tree.shareOf(tree.leaves[path])) > answer.weight / 1000;
  if (!rows.some(differs)) return;
  const weights = new Float64Array(tree.pathsIn(0));
  rows.forEach((row) => (weights[row.number - 1] += row.answer.weight));
  tree.weigh(weights, 'calls in the mix');
}

function pathSection(tree, columns, rows, sortBy, more = () => []) {
  adoptWeights(tree, rows);
  const detail = el('div.chosen', {role: 'status'});
  choice.followers.push((path) => {
    const {reason, hint} = tree.endOf(path);
    refill(
      detail,
      facts([
        [`Path ${path}`, wholeCondition(tree, path)],
        ['Stops', reason],
        ['To go on', hint],
        ...more(path),
      ]),
    );
  });
  const search = (text) => {
    const test = tree.search(text);
    return (row) => test(row.number);
  };
  const paths = new Table(
    'paths',
    [
      figureColumn('path', 'number', {show: String, rises: true}),
      ...columns,
      conditionColumn(tree),
    ],
    rows,
    {sortBy, search, choose: (row) => choice.set(row.number)},
  );
  choice.first = tree.chosen || paths.shown[0]?.number;
  return section('Paths', paths.node, detail);
}

// What the page's answer rests on, and the names that stand for long terms.
function termsSection(assumptions, definitions, ...more) {
  const rows = Object.entries(definitions ?? {}).map(([name, text]) => ({name, text}));
  return section(
    'Assumptions',
    more,
    el(
      'ul',
      assumptions.map((text) => el('li', text)),
    ),
    rows.length > 0 && el('h3', 'Names for long terms'),
    table('names', [codeColumn('name', 'name'), codeColumn('stands for', 'text')], rows),
  );
}

const treeSections = (tree) => [
  treeSection(tree),
  termsSection(tree.assumptions, tree.definitions),
];

function showPage({result, tree}) {
  const rows = tree.leaves.slice(1).map((leaf, i) => ({number: i + 1, answer: tree.nodes[leaf]}));
  const length = (key) =>
    answerColumn(key, (end) => end[key], {
      bar: true,
      show: (count, row) => row.answer[`all_${key}`] ?? number(count),
    });
  const calls = tree.calls && {
    title: 'calls',
    value: (row) => tree.calls[row.number - 1],
    bar: true,
  };
  const [view, terms] = treeSections(tree);
  const paths = pathSection(
    tree,
    [calls, length('instructions'), length('accesses')],
    rows,
    calls ? 'calls' : 'accesses',
  );
  return {subject: result.function, sections: [view, paths, terms]};
}
