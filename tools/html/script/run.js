// The page of `report`. Each kind of result that a log may hold gives a line of the answer and a
// section, or nothing.

const MOST_CARDS = 20;

const placesOf = (finding) =>
  finding.sources.map((name) => ({
    source: name,
    file: Object.hasOwn(finding.files, name) ? finding.files[name] : undefined,
  }));
const kindOf = (finding) => `${finding.kind}${finding.condition ? ' false' : ''} sharing`;

function costOf(finding) {
  const seconds = `${number(finding.seconds)} CPU seconds`;
  if (finding.transfers === undefined) {
    return `up to ${seconds}${finding.confirmed ? '; confirmed by watchpoints' : ''}`;
  }
  return `up to ${number(finding.transfers)} transfers between cores, about ${seconds}`;
}

function sharingCard(finding, map) {
  const about = [finding.storage, finding.type, finding.pattern, finding.condition].filter(Boolean);
  return card(
    {style: finding.kind === 'false' ? 'warning' : 'plain', text: kindOf(finding)},
    [code(finding.object), el('span.faint', about.join(' · '))],
    lineMap(map),
    facts([
      ['Cost', costOf(finding)],
      ['Fields', codeList(finding.fields)],
      ['Source', links(placesOf(finding))],
    ]),
    fix(finding.fix),
  );
}

function sharingAnswer({findings, complete}) {
  const [first, ...rest] =
    ['false', 'predicted']
      .map((kind) => findings.filter((finding) => finding.kind === kind))
      .find((some) => some.length) ?? [];
  if (!first) return `No false sharing${complete ? '' : ', as far as the run was seen'}.`;
  const objects = first.object + (rest.length ? `, and ${rest.length} more` : '');
  return first.condition
    ? `False sharing is predicted in ${objects}.`
    : `False sharing in ${objects}.`;
}

function sharingPart({sharing}, maps) {
  if (!sharing?.negligible) return undefined;
  const {findings, negligible} = sharing;
  findings.forEach((finding) =>
    placesOf(finding).forEach((place) =>
      source.remark(place, `${kindOf(finding)} in ${finding.object}`),
    ),
  );
  const rest = [...findings.slice(MOST_CARDS), ...negligible];
  const firstPlace = (finding) => placesOf(finding)[0];
  const amount =
    sharing.samples === undefined
      ? counted(sharing.accesses, 'access', 'accesses')
      : counted(sharing.samples, 'sample');
  return {
    answer: sharingAnswer(sharing),
    question: `Sharing is judged from ${amount} in ${counted(sharing.threads, 'thread')}.`,
    place: findings[0] && firstPlace(findings[0]),
    section:
      findings.length + rest.length > 0 &&
      section(
        'Sharing',
        findings.slice(0, MOST_CARDS).map((finding, i) => sharingCard(finding, maps[i])),
        rest.length > 0 &&
          el('h3', findings.length > MOST_CARDS ? 'Further findings' : 'Negligible findings'),
        table(
          'findings',
          [
            figureColumn('seconds', 'seconds'),
            textColumn('kind', 'kind'),
            codeColumn('object', 'object'),
            placeColumn('at', firstPlace),
            textColumn('fix', 'fix'),
          ],
          rest,
          {sortBy: 'seconds', place: firstPlace},
        ),
      ),
  };
}

function cachePart({cache}) {
  if (!cache) return undefined;
  const rate = (row) => row.l1d_misses / row.data_accesses || 0;
  const misses = (title, rows, names, place) =>
    rows.length > 0 && [
      el('h3', `By ${title}`),
      table(
        title,
        [
          figureColumn('accesses', 'data_accesses'),
          figureColumn('L1d misses', 'l1d_misses', {bar: true}),
          {title: 'rate', value: rate, show: percent},
          figureColumn('LL misses', 'll_misses'),
          cache.transfers > 0 && figureColumn('transfers', 'transfers'),
          ...names,
        ],
        rows,
        {sortBy: 'L1d misses', place},
      ),
    ];
  source.gauge(
    'L1d misses',
    cache.lines.map((line) => [line, line.l1d_misses]),
    brief,
  );
  const [worst] = cache.lines;
  return {
    answer:
      `${percent(rate(cache))} of ${number(cache.data_accesses)} accesses miss in L1d` +
      (worst?.l1d_misses
        ? `, ${percent(worst.l1d_misses / cache.l1d_misses)} of them at ${worst.source}.`
        : '.'),
    question: `Cache: ${cache.geometry}; ${counted(cache.threads, 'thread')}.`,
    place: worst,
    section: section(
      'Misses',
      misses(
        'source line',
        cache.lines,
        [placeColumn('at'), codeColumn('function', 'function')],
        itself,
      ),
      ['function', 'object', 'field'].map((key) =>
        misses(key, cache[`${key}s`], [codeColumn(key, key)]),
      ),
    ),
  };
}

const VERDICTS = {good: 'no fault', 'bad-fs': 'false sharing', 'bad-ma': 'bad memory accesses'};

function verdictPart(result) {
  const verdict = result.classifier ?? result.sharing;
  if (!verdict?.tests) return undefined;
  const name = (judged) => judged.verdict + (judged.complete ? '' : ', incomplete');
  const column = {
    title: 'verdict',
    text: true,
    value: name,
    show: (text, row) => el(row.verdict === 'good' ? 'span' : 'b.warning', text),
  };
  const share = figureColumn('share', 'share', {bar: true, show: percent});
  const rate = {title: `per 1,000 ${verdict.unit}`, value: (test) => test.rate ?? undefined};
  const side = {
    title: 'is',
    text: true,
    value: ({above}) => (above === null ? 'unknown' : above ? 'above' : 'at most'),
  };
  return {
    answer: `The counts of events suggest ${VERDICTS[verdict.verdict]} (${name(verdict)}).`,
    section: section(
      'Verdict',
      table(
        'tests',
        [codeColumn('event', 'event'), rate, side, figureColumn('threshold', 'threshold')],
        verdict.tests,
      ),
      table('functions', [share, column, codeColumn('function', 'function')], verdict.functions, {
        sortBy: 'share',
      }),
      verdict.slices.length > 1 &&
        el(
          'details',
          el('summary', 'Over time'),
          table(
            'slices',
            [
              figureColumn('from (s)', 'start', {rises: true}),
              figureColumn('to', 'end'),
              share,
              column,
            ],
            verdict.slices,
          ),
        ),
    ),
  };
}

// A call site's source has its file's whole name.
const sitePlace = (site) => ({
  source: baseName(site.source),
  file: site.source.replace(/:\d+$/, ''),
});

// `remark(site)` goes under its line in the source, and `answer(sites)` into the page's answer.
function sitePart(title, sites, {columns, sortBy, remark, answer, more}) {
  if (!sites) return undefined;
  const reached = sites.filter((site) => site.calls || site.live_blocks);
  reached.forEach((site) =>
    source.remark(sitePlace(site), `${site.callee}: ${remark(site)}`, 'faint'),
  );
  const names = [
    placeColumn('site', sitePlace),
    codeColumn('callee', 'callee'),
    codeColumn('in', 'function'),
  ];
  return {
    answer: reached.length ? answer(reached) : `${title}: no site had a call.`,
    place: sitePlace(sites[0]),
    section: section(
      title,
      table(title.toLowerCase(), [figureColumn('calls', 'calls'), ...columns, ...names], reached, {
        sortBy,
        place: sitePlace,
      }),
      reached.length < sites.length &&
        el('p.faint', `Sites with no call: ${sites.length - reached.length} of ${sites.length}.`),
      more,
    ),
  };
}

const totalOf = (sites, key) => sum(sites, (site) => site[key]);

const allocationPart = ({allocations}) =>
  sitePart('Allocations', allocations, {
    columns: [
      figureColumn('bytes', 'bytes', {bar: true}),
      figureColumn('live bytes', 'live_bytes', {bar: true}),
      figureColumn('live blocks', 'live_blocks'),
      figureColumn('peak', 'peak_bytes'),
    ],
    sortBy: 'bytes',
    remark: (site) =>
      `${counted(site.bytes, 'byte')} in ${counted(site.calls, 'call')}, ` +
      `${number(site.live_bytes)} live`,
    answer: (sites) =>
      `${counted(totalOf(sites, 'bytes'), 'byte')} allocated in ` +
      `${counted(totalOf(sites, 'calls'), 'call')}; ` +
      `${number(totalOf(sites, 'live_bytes'))} bytes are still live.`,
  });

const faultPart = ({faults}) =>
  sitePart('Faults', faults, {
    columns: [figureColumn('injected', 'injected', {bar: true})],
    sortBy: 'injected',
    remark: (site) => `${number(site.injected)} of ${counted(site.calls, 'call')} made to fail`,
    answer: (sites) => `${counted(totalOf(sites, 'injected'), 'fault')} injected.`,
  });

function latencyPart({latency}) {
  const powers = (latency ?? []).flatMap((site) => site.histogram ?? []).map(powerOf);
  const most = greatest(powers, itself);
  const least = most - greatest(powers, (power) => most - power);
  const time = (key, more) => figureColumn(key, `${key}_ns`, {show: duration, ...more});
  return sitePart('Latency', latency, {
    columns: [
      time('total', {bar: true}),
      time('p50'),
      time('p99'),
      time('max'),
      {
        title: `${duration(2 ** least)} to ${duration(2 ** (most + 1))}`,
        unsorted: true,
        value: (site) => site.histogram,
        show: (buckets) => histogram(buckets, least, most),
      },
    ],
    sortBy: 'total',
    remark: (site) =>
      `${counted(site.calls, 'call')}, p50 ${duration(site.p50_ns)}, p99 ${duration(site.p99_ns)}`,
    answer: ([site]) =>
      `The most time goes to ${site.callee} at ${sitePlace(site).source}: ` +
      `${duration(site.total_ns)}.`,
  });
}

function errorPart({errors, held_errors: held}) {
  const codeOf = (error) =>
    `${error.code}${error.errno ? ` (${error.errno_name ?? `errno ${error.errno}`})` : ''}`;
  const countOf = (site) => totalOf(site.returned, 'count');
  const returned = (list) =>
    list.map((error) =>
      el(
        'div',
        code(codeOf(error)),
        ` × ${number(error.count)}, from `,
        source.link(sitePlace(error.origin)),
      ),
    );
  return sitePart('Errors', errors, {
    columns: [
      {title: 'errors', value: countOf, bar: true},
      {
        title: 'returned',
        text: true,
        unsorted: true,
        value: (site) => site.returned.map(codeOf).join(' '),
        show: (_, site) => returned(site.returned),
      },
    ],
    sortBy: 'errors',
    remark: (site) => `${number(countOf(site))} of ${counted(site.calls, 'call')} failed`,
    answer: (sites) => `${counted(sum(sites, countOf), 'error')} returned.`,
    more:
      held &&
      facts(
        held.map((error) => [
          `Thread ${error.thread}`,
          ['last held ', code(codeOf(error)), ' through ', links(error.path.map(sitePlace))],
        ]),
      ),
  });
}

function reportPage({result, maps}) {
  const parts = [
    sharingPart,
    cachePart,
    verdictPart,
    allocationPart,
    latencyPart,
    errorPart,
    faultPart,
  ]
    .map((part) => part(result, maps))
    .filter(Boolean);
  const all = (key) => parts.map((part) => part[key]).filter(Boolean);
  return {
    subject: takeWords('subject').join(', '),
    answer: parts.length ? all('answer') : ['There is nothing to report.'],
    question: all('question'),
    place: all('place')[0],
    sections: all('section'),
  };
}
