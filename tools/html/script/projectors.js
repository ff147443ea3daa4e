// The page of each projector. Each takes the page's parts, and gives its `subject` and `sections`.

const range = (least, most) =>
  number(least) === number(most) ? number(most) : `${number(least)}–${number(most)}`;

function scalePage({result, maps, tree}) {
  const lines = answerColumn('lines', (answer) => answer.max_lines, {
    bar: true,
    show: (most, {answer}) => range(answer.min_lines, most) + (answer.exact ? '' : ' (bounds)'),
  });
  const growth =
    result.grows &&
    answerColumn(
      'lines a trip',
      (answer) => answer.repeats && greatest(answer.repeats, (repeat) => repeat.lines_per_trip),
    );
  const field = textColumn('field', 'field', {
    show: (name, row) => code(row.last_field ? `${name} .. ${row.last_field}` : name),
  });
  return {
    subject: `${result.function}, by ${result.symbol}`,
    sections: [
      mapSection(maps),
      result.fields.length > 0 &&
        section(
          'What changes',
          table(
            'fields',
            [figureColumn('bytes', 'size'), field, codeColumn('address', 'address')],
            result.fields,
          ),
        ),
      pathSection(tree, [lines, growth], unpackPaths(result.paths), 'lines'),
      treeSections(tree),
    ],
  };
}

function curveSection(workload, levels) {
  const columns = levels.map((level) => ({
    title: `${level} misses`,
    value: (point) => point.call[level].misses,
    bar: true,
  }));
  return section(
    'Miss curve',
    workload.curve.length > 1 && missCurve(workload, levels),
    el(
      'details',
      el('summary', 'The points of the curve'),
      table(
        'points',
        [figureColumn('values', 'values', {rises: true}), ...columns],
        workload.curve,
      ),
    ),
  );
}

function missSiteSection(result, levels, state) {
  const title =
    state === 'cold' ? 'cold' : `with ${counted(result.workload.curve.at(-1).values, 'value')}`;
  const columns = levels.map((level) => ({
    title: level,
    value: (site) => site[state]?.[level],
    bar: true,
  }));
  const warm = state === 'cold' && {title: 'L1d, warm', value: (site) => site.warm?.[levels[0]]};
  source.gauge(
    `L1d misses in an average call, ${title}`,
    result.sites.map((site) => [site, site[state]?.[levels[0]] ?? 0]),
    number,
  );
  return section(
    'What misses',
    el('p.faint', `Misses in an average call, ${title}.`),
    table(
      'sites',
      [...columns, warm, codeColumn('field', 'field'), placeColumn('at')],
      result.sites,
      {sortBy: 'L1d', place: itself},
    ),
  );
}

function hitmissPage({result, tree}) {
  const levels = Object.keys(result.cold).filter((level) => level.endsWith('d'));
  const hasCurve = result.workload?.curve.length > 0;
  const rows = unpackPaths(result.paths);
  const misses = (state, level) =>
    result[state][level] &&
    answerColumn(`${state} ${level}`, (answer) => answer[state][level].misses, {
      show: (_, row) => range(...row.answer[state][level].spread),
    });
  const accesses = answerColumn('accesses', ({cold}) => cold.L1d.hits + cold.L1d.misses);
  const everyLevel = (path) =>
    ['cold', 'warm'].map((state) => [
      `Misses, ${state}`,
      Object.entries(rows.find((row) => row.number === path)?.answer[state] ?? {})
        .map(([level, {spread}]) => `${level} ${range(...spread)}`)
        .join(' · '),
    ]);
  const columns = [
    weightColumn,
    accesses,
    misses('cold', 'L1d'),
    misses('cold', 'L1i'),
    misses('warm', 'L1d'),
  ];
  return {
    subject: result.function,
    sections: [
      hasCurve && curveSection(result.workload, levels),
      missSiteSection(result, levels, hasCurve ? 'workload' : 'cold'),
      pathSection(
        tree,
        columns,
        rows,
        result.weights === 'equal' ? 'cold L1d' : 'weight',
        everyLevel,
      ),
      treeSections(tree),
    ],
  };
}

// The first lane of a layout's map has a mark for each field, in their order.
function layoutMaps(result, maps, pathCount) {
  const users = result.fields.map((field) => ({
    w: unpack(field.written_by),
    r: unpack(field.read_by),
  }));
  const laneOf = (map, path) => ({
    name: `path ${path}`,
    marks: map.lanes[0].marks
      .map((mark, i) => ({...mark, kind: ['w', 'r'].find((kind) => users[i][kind].includes(path))}))
      .filter((mark) => mark.kind),
  });
  const coldNote = (line) =>
    result.cold_lines
      .filter((cold) => cold.line === line)
      .slice(0, 3)
      .map(
        (cold) =>
          `touched for ${cold.field} alone, ` +
          (cold.weight > 1
            ? `in ${number(cold.weight)} objects a call`
            : `in ${percent(cold.weight)} of calls`),
      )
      .join('; ');
  return maps.map((map, i) => {
    const frame = el('div');
    const draw = (path) =>
      refill(frame, lineMap(map, i ? undefined : coldNote, path && laneOf(map, path)));
    if (pathCount > 1) choice.followers.push((path, origin) => origin !== choice && draw(path));
    return draw();
  });
}

function layoutPage({result, maps, tree}) {
  const rows = unpackPaths(result.paths);
  const [current, proposed] = layoutMaps(result, maps, rows.length);
  const share = (title, key) =>
    figureColumn(title, key, {bar: true, show: (part) => part > 0 && percent(part)});
  const position = (title) => figureColumn(title, title, {rises: true});
  const lines = (title, key) =>
    answerColumn(title, (answer) => answer[key], {bar: key === 'lines'});
  return {
    subject: result.type,
    sections: [
      section('Cache lines', current),
      proposed && section('Fix', proposed, block(result.proposal.c)),
      pathSection(
        tree,
        [weightColumn, lines('lines', 'lines'), proposed && lines('proposed', 'proposed_lines')],
        rows,
        result.weights === 'equal' ? 'lines' : 'weight',
      ),
      result.fields.length > 0 &&
        section(
          'Fields',
          table(
            'fields',
            [
              position('line'),
              position('offset'),
              figureColumn('size', 'size'),
              codeColumn('field', 'name'),
              share('read in', 'read_weight'),
              share('written in', 'write_weight'),
              placeColumn('first at'),
            ],
            result.fields,
            {sortBy: 'offset', place: itself},
          ),
        ),
      treeSections(tree),
    ],
  };
}

const signed = (change) =>
  Math.abs(change) < 1e-9
    ? el('span.faint', '0')
    : el(change > 0 ? 'b.warning' : 'b.good', change > 0 ? '+' : '−', number(Math.abs(change)));

// Sorted by the size of the change.
function changeTable(label, key, rows, more = [], options = {}) {
  const change = (row) => row[`new_${key}`] - row[`old_${key}`];
  return table(
    label,
    [
      figureColumn(`old ${key}`, `old_${key}`),
      figureColumn('new', `new_${key}`),
      {
        title: 'change',
        value: (row) => Math.abs(change(row)),
        show: (_, row) => signed(change(row)),
      },
      codeColumn(label, 'name'),
      ...more,
    ],
    rows,
    {sortBy: 'change', ...options},
  );
}

function diffPaths(result, measures, tree, oldTree) {
  const rows = unpackPaths(result.paths);
  const columns = measures.map((key) =>
    answerColumn(key.replace('_', ' '), (pair) => pair.new[key] - pair.old[key], {
      show: (change, {answer}) => [
        answer.over_budget.includes(key) && el('span.tag.warning', '!', {title: 'over budget'}),
        number(answer.new[key]),
        change !== 0 && [' ', signed(change)],
      ],
    }),
  );
  const more = (path) =>
    rows
      .filter((row) => row.number === path)
      .slice(0, 4)
      .flatMap(({oldNumber, answer}) => [
        [
          `${answer.same_input ? 'Was' : 'Nearest to'} path ${oldNumber}`,
          wholeCondition(oldTree, oldNumber),
        ],
        ['Gains', codeList(answer.gained)],
        ['Loses', codeList(answer.lost)],
      ]);
  const old = figureColumn('was', 'oldNumber', {rises: true, show: String});
  return pathSection(tree, [old, weightColumn, ...columns], rows, 'lines', more);
}

function diffPage({result, maps, tree}) {
  const measures = ['lines', 'accesses', 'instructions', 'code_lines'].filter(
    (key) => key !== 'code_lines' || result.new.level !== 'ir',
  );
  const totals = measures.map((key) =>
    el(
      'div',
      el('span.faint', key.replace('_', ' ')),
      el('span.figure', number(result.new[key])),
      result.new[key] === result.old[key]
        ? el('span.faint', 'as before')
        : el(
            'span',
            signed(result.new[key] - result.old[key]),
            el('span.faint', ` from ${number(result.old[key])}`),
          ),
    ),
  );
  const line = (side) => ({
    title: `${side} line`,
    value: (field) => field[side]?.line,
    rises: true,
  });
  const place = (field) => field.new ?? undefined;
  for (const field of result.fields)
    if (!field.old) source.remark(field.new, `gains ${field.name}`);
  const oldTree = new Tree(takeJson('old-tree'));
  const oldNames = Object.entries(oldTree.definitions).map(([name, text]) => [
    `${name} (old)`,
    text,
  ]);
  Object.assign(tree.definitions, Object.fromEntries(oldNames));
  return {
    subject: [...new Set([result.old.function, result.new.function])].join(' → '),
    sections: [
      section('An average call', el('div.totals', totals)),
      diffPaths(result, measures, tree, oldTree),
      mapSection(maps),
      section(
        'Changes',
        changeTable('object', 'lines', result.objects),
        changeTable(
          'field',
          'accesses',
          result.fields,
          [line('old'), line('new'), placeColumn('at', place)],
          {place},
        ),
        result.functions.length > 1 && changeTable('function', 'instructions', result.functions),
      ),
      treeSections(tree),
    ],
  };
}

// A script's whole numbers may have more digits than a double holds.
function keepDigits(_, value, context) {
  const isRounded =
    typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source);
  return isRounded ? JSON.rawJSON(context.source) : value;
}

function projectPage({result, tree}) {
  const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
  const rows = result.paths.map((answer) => ({number: answer.number, answer}));
  const answered = result.paths.filter((path) => path.result !== null);
  const column =
    'mean' in result
      ? answerColumn('result', (answer) => Number(text(answer.result)), {
          bar: true,
          show: (_, row) => text(row.answer.result),
        })
      : answerColumn(
          'result',
          (answer) => (answer.result === null ? undefined : text(answer.result)),
          {text: true, show: code},
        );
  return {
    subject: result.function,
    answer: [
      'mean' in result
        ? `The mean is ${number(Number(text(result.mean)))}.`
        : `The script answers for ${counted(answered.length, 'path')}.`,
    ],
    sections: [
      'summary' in result && section('Summary', block(text(result.summary))),
      pathSection(tree, [weightColumn, column], rows, column.bar ? 'result' : 'path'),
      treeSections(tree),
    ],
  };
}
