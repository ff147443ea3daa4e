// Draws a map of tools/show/map.h: for each cache line a row of its fields, and a lane for each
// path or thread. A lane has its own colour, but its name and letters say all that colour does.

const LINE_SIZE = 64;
const LANE_COLOURS = 6;
const MOST_LANES = 32;
const MOST_LINES = 512;
const VERBS = {r: 'reads', w: 'writes', x: 'touches'};

// The runs of bytes in a line that one of the extents covers. A later extent hides an earlier one.
function runsOf(extents, start) {
  const owners = Array(LINE_SIZE).fill();
  for (const extent of extents) {
    const from = extent.offset - start;
    owners.fill(extent, clamp(from, 0, LINE_SIZE), clamp(from + extent.size, 0, LINE_SIZE));
  }
  const runs = [];
  owners.forEach((extent, byte) => {
    if (runs.length && runs.at(-1).extent === extent) runs.at(-1).size++;
    else runs.push({extent, byte, size: 1});
  });
  return runs.filter((run) => run.extent);
}

const spanOf = (run) => ({'--from': run.byte + 1, '--size': run.size});
const bytesText = (offset, size) => `${counted(size, 'byte')} at offset ${offset}`;

const overlap = (a, b) => a.byte < b.byte + b.size && b.byte < a.byte + a.size;

// The bytes that a label takes in a map of the usual width.
const roomFor = (label) => Math.ceil(0.7 * label.length + 0.4);

// A member that fields cut into pieces has its label in the widest.
function cellsOf(map, start, marks) {
  return runsOf(map.cells, start).map((run, _, runs) => {
    const isUsed = run.extent.name !== undefined && marks.some((mark) => overlap(mark, run));
    const isCramped = isUsed && roomFor(run.extent.label) > run.size;
    const widest = runs
      .filter((other) => other.extent === run.extent)
      .sort((a, b) => b.size - a.size)[0];
    return {...run, isUsed, isCramped, isLabelled: !isCramped && run === widest};
  });
}

function drawCell(run, start) {
  const {name, label, offset, size} = run.extent;
  if (name === undefined) {
    return el('span.cell.hole', spanOf(run), {
      title: `hole: ${bytesText(start + run.byte, run.size)}`,
    });
  }
  return el(
    run.isUsed ? 'span.cell.used' : 'span.cell',
    spanOf(run),
    {title: `${name}: ${bytesText(offset, size)}`},
    run.isLabelled && (offset < start + run.byte ? `…${label}` : label),
  );
}

// Labels above the fields that are too small for them, each in the lowest row that has room. Near
// the line's end a label goes to the left of its field.
function drawCallouts(runs) {
  const placed = [];
  for (const run of runs.toReversed()) {
    const size = Math.min(roomFor(run.extent.label) + 1, LINE_SIZE / 2);
    const isLate = run.byte + size > LINE_SIZE;
    const label = {
      run,
      isLate,
      size,
      byte: isLate ? run.byte + run.size - size : run.byte,
      level: 1,
    };
    while (placed.some((other) => other.level === label.level && overlap(other, label)))
      label.level++;
    placed.push(label);
  }
  return el(
    'span.bytes.callouts',
    {'--levels': greatest(placed, (label) => label.level)},
    placed.map((label) =>
      el(
        label.isLate ? 'span.late' : 'span',
        spanOf(label),
        {'--level': label.level},
        el('span', {title: label.run.extent.name}, label.run.extent.label),
      ),
    ),
  );
}

function drawLane(lane, runs, start) {
  const mark = (run) =>
    el(`span.mark.${run.extent.kind}`, spanOf(run), run.extent.kind, {
      title: `${lane.name} ${VERBS[run.extent.kind]} ${bytesText(start + run.byte, run.size)}`,
    });
  return el(
    `div.lane.colour-${lane.colour}`,
    el('span.name', {title: lane.remark}, lane.name),
    el('span.bytes', runs.map(mark)),
  );
}

function drawLine(map, lanes, line, noteOf) {
  const start = map.origin + line * LINE_SIZE;
  const byWrites = (a, b) => (a.kind === 'w') - (b.kind === 'w');
  const active = lanes
    .map((lane) => [lane, runsOf(lane.marks.toSorted(byWrites), start)])
    .filter(([, runs]) => runs.length);
  const marks = active.flatMap(([, runs]) => runs);
  const cells = cellsOf(map, start, marks);
  const cramped = cells.filter((run) => run.isCramped);
  const name = map.numbered
    ? [el('b', `line ${line}`), start >= 0 && ` +${start}`]
    : `offset ${start}`;
  return el(
    active.length ? 'div.line' : 'div.line.idle',
    cramped.length > 0 && el('div.lane', el('span'), drawCallouts(cramped)),
    el(
      'div.lane',
      el('span.name', name),
      el(
        'span.bytes.cells',
        cells.map((run) => drawCell(run, start)),
      ),
    ),
    active.slice(0, MOST_LANES).map(([lane, runs]) => drawLane(lane, runs, start)),
    active.length > MOST_LANES && el('div.aside', `and ${active.length - MOST_LANES} more`),
    noteOf?.(line) && el('div.aside.warning', `▲ ${noteOf(line)}`),
  );
}

// The lines in which something starts or ends. Those between are all alike.
function linesOf(map, lanes) {
  const lineAt = (offset) => Math.floor((offset - map.origin) / LINE_SIZE);
  const edges = (extents) =>
    [
      ...new Set(extents.flatMap(({offset, size}) => [lineAt(offset), lineAt(offset + size - 1)])),
    ].sort((a, b) => a - b);
  const marks = lanes.flatMap((lane) => lane.marks);
  const all = edges([...map.cells, ...marks]);
  return all.length > MOST_LINES ? edges(marks) : all;
}

function legend(map) {
  const kinds = new Set(map.lanes.flatMap((lane) => lane.marks.map((mark) => mark.kind)));
  const key = (name, sign, text) => el('span', el(name, sign), text);
  return el(
    'span.legend.colour-0',
    Object.keys(VERBS).map(
      (kind) => kinds.has(kind) && key(`span.mark.${kind}`, kind, VERBS[kind]),
    ),
    map.cells.some((cell) => cell.name === undefined) && key('span.cell.hole', '', 'hole'),
  );
}

// `extraLane` is drawn last, unless the map has a lane of that name.
function lineMap(map, noteOf, extraLane) {
  const isNew = extraLane && !map.lanes.some((lane) => lane.name === extraLane.name);
  const lanes = [...map.lanes, ...(isNew ? [extraLane] : [])].map((lane, i) => ({
    ...lane,
    colour: map.numbered && !i ? 0 : 1 + ((i - map.numbered) % LANE_COLOURS),
  }));
  const lines = linesOf(map, lanes);
  const ticks = Array.from({length: LINE_SIZE / 8}, (_, i) =>
    el('span', spanOf({byte: 8 * i, size: 8}), 8 * i),
  );
  return el(
    'figure',
    el('figcaption', el('b', map.title), legend(map)),
    el(
      'div.scroller',
      {tabindex: 0, role: 'group', 'aria-label': map.title ?? 'Cache line'},
      el(
        'div.map',
        el('div.lane.ruler', el('span.name', 'byte'), el('span.bytes', ticks)),
        lines
          .slice(0, MOST_LINES)
          .map((line, i) => [
            i > 0 &&
              line > lines[i - 1] + 1 &&
              el('div.aside', `⋮ ${counted(line - lines[i - 1] - 1, 'line')}`),
            drawLine(map, lanes, line, noteOf),
          ]),
        lines.length > MOST_LINES && el('div.aside', `and ${lines.length - MOST_LINES} more lines`),
      ),
    ),
  );
}

const mapSection = (maps) =>
  maps.length > 0 &&
  section(
    'Cache lines',
    maps.map((map) => lineMap(map)),
  );
