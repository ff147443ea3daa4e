// The miss curve, and the small histograms of latency.

const CHART = {height: 280, left: 44, right: 48, top: 26, bottom: 42};
const DASHES = ['', '7 4', '2 3'];

// Round values from 0 to the first that is at least `most`.
function ticksUpTo(most) {
  const rough = (most || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  return Array.from({length: Math.ceil((most || 1) / step) + 1}, (_, i) => i * step);
}

function axesOf(workload, levels, width) {
  const {curve} = workload;
  const [least, most] = [curve[0], curve.at(-1)].map((point) => Math.log10(point.values));
  const yTicks = ticksUpTo(greatest(curve, (point) => point.call[levels[0]].spread[1]));
  const right = width - CHART.right;
  const bottom = CHART.height - CHART.bottom;
  const xTicks = Array.from({length: 20}, (_, power) => power)
    .filter((power) => power >= least && power <= most)
    .map((power) => 10 ** power);
  return {
    right,
    bottom,
    yTicks,
    xTicks: xTicks.length > 1 ? xTicks : [curve[0].values, curve.at(-1).values],
    x: (values) =>
      CHART.left + ((Math.log10(values) - least) / (most - least)) * (right - CHART.left),
    y: (misses) => bottom - (misses / yTicks.at(-1)) * (bottom - CHART.top),
  };
}

function drawAxes({x, y, xTicks, yTicks, right, bottom}, symbol) {
  return [
    yTicks.map((tick) => [
      el('svg:line.grid', {x1: CHART.left, x2: right, y1: y(tick), y2: y(tick)}),
      el('svg:text.end', {x: CHART.left - 8, y: y(tick) + 4}, number(tick)),
    ]),
    xTicks.map((tick) => [
      el('svg:line.grid', {x1: x(tick), x2: x(tick), y1: bottom, y2: bottom + 5}),
      el('svg:text.middle', {x: x(tick), y: bottom + 18}, brief(tick)),
    ]),
    el('svg:text', {x: 0, y: 11}, 'misses in an average call'),
    el('svg:text.end', {x: right, y: CHART.height - 4}, `values of ${symbol}`),
  ];
}

// The band is the spread over placements, and the upright line is where the level turns.
function drawLevel({x, y, right, bottom}, workload, level, index, labelY) {
  const trace = (pick) =>
    workload.curve.map((point) => `${x(point.values)},${y(pick(point.call[level]))}`);
  const band = [...trace((call) => call.spread[0]), ...trace((call) => call.spread[1]).reverse()];
  const turn = workload.turning_points[level]?.values;
  const turnY = bottom - 10 - 16 * index;
  const isLate = turn && x(turn) > CHART.left + 120;
  return el(
    `svg:g.colour-${index + 1}`,
    el('svg:polygon.band', {points: band.join(' ')}),
    turn > 0 && [
      el('svg:line.turn', {x1: x(turn), x2: x(turn), y1: turnY - 11, y2: bottom}),
      el(
        `svg:text.series${isLate ? '.end' : ''}`,
        {x: x(turn) + (isLate ? -5 : 5), y: turnY},
        `${level} turns: ${number(Math.round(turn))}`,
      ),
    ],
    el('svg:polyline', {
      points: trace((call) => call.misses).join(' '),
      'stroke-dasharray': DASHES[index],
    }),
    el('svg:text.series', {x: right + 8, y: labelY + 4}, level),
  );
}

function drawCurve(workload, levels, width) {
  const axes = axesOf(workload, levels, width);
  let labelY = -Infinity; // a later level misses no more, so its label is pushed down
  return el(
    'svg:svg',
    {width, height: CHART.height, role: 'img'},
    {'aria-label': `Misses against the number of values of ${workload.symbol}. A table follows.`},
    drawAxes(axes, workload.symbol),
    levels.map((level, index) => {
      labelY = Math.max(labelY + 14, axes.y(workload.curve.at(-1).call[level].misses));
      return drawLevel(axes, workload, level, index, labelY);
    }),
  );
}

function missCurve(workload, levels) {
  const frame = el('div.chart', {'--height': `${CHART.height}px`});
  new ResizeObserver(() => refill(frame, drawCurve(workload, levels, frame.clientWidth))).observe(
    frame,
  );
  return frame;
}

const powerOf = (bucket) => Math.floor(Math.log2(Math.max(bucket.from_ns, 1)));

// A bar for each power of two from `least` to `most`.
function histogram(buckets, least, most) {
  const counts = Array(most - least + 1).fill(0);
  buckets.forEach((bucket) => (counts[powerOf(bucket) - least] += bucket.calls));
  const tallest = greatest(counts, (count) => count);
  return el(
    'span.histogram',
    counts.map((count, i) =>
      el(count ? 'span.some' : 'span', {
        '--share': count / tallest,
        title: `${counted(count, 'call')} under ${duration(2 ** (least + i + 1))}`,
      }),
    ),
  );
}
