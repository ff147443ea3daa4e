// Findings as cards, each with its fix; and the page of `leaks`.

function card(tag, title, ...contents) {
  return el('article.card', el('h3', el(`span.tag.${tag.style}`, tag.text), title), contents);
}

const fix = (text) => el('p.fix', el('b', 'Fix'), el('span', text));
const links = (places) =>
  joined(
    places.map((place) => source.link(place, {})),
    ' ',
  );

const LEAK_FIXES = {
  branch:
    'Compute both sides and choose between them with a mask, or declare the condition ' +
    'with --public if it may be known.',
  address: 'Read every entry and keep one with a mask, or compute the value without a table.',
  division:
    'If the divisor is public, multiply by its reciprocal and shift. Otherwise use long division ' +
    'with masks, for a fixed number of steps.',
};

function leakCard(kind, leaks) {
  const verb = {branch: 'goes to', address: 'accesses', division: 'has the operand'}[kind];
  const observers = (leak, answer) =>
    Object.keys(leak.seen_by)
      .filter((key) => leak.seen_by[key] === answer)
      .join(', ');
  const seen = (leak) =>
    [observers(leak, 'yes'), observers(leak, 'unknown')].filter(Boolean).join('; perhaps ');
  return card(
    {style: 'warning', text: kind},
    `${counted(leaks.length, 'site')} with a secret ${kind}`,
    table(
      `${kind} leaks`,
      [
        placeColumn('at'),
        codeColumn('instruction', 'instruction'),
        {
          title: verb,
          text: true,
          value: (leak) => leak.runs.map((run) => run.shows).join(' or '),
          show: code,
        },
        kind !== 'division' && {title: 'seen by', text: true, value: seen},
        figureColumn('pair', 'pair', {rises: true}),
      ],
      leaks,
      {place: itself},
    ),
    fix(LEAK_FIXES[kind]),
  );
}

// Each secret in the two runs, with the digits that differ marked.
function pairFacts(pair) {
  const digits = (value, other) =>
    el('div', code([...value].map((digit, i) => (digit === other[i] ? digit : el('mark', digit)))));
  const settings = pair.public.map(({name, value}) => `${name} = ${value}`);
  return el(
    'details',
    {open: pair.pair === 1 ? '' : undefined},
    el('summary', `Pair ${pair.pair}`),
    facts([
      ...pair.secrets.map(({name, values: [a, b]}) => [
        code(name),
        [digits(a, b), a !== b && digits(b, a)],
      ]),
      ['With', codeList(settings)],
    ]),
  );
}

function leaksPage({result}) {
  const {leaks, unproved, gaps, pairs} = result;
  leaks.forEach((leak) => source.remark(leak, leak.finding));
  unproved.forEach((site) => source.remark(site, `the ${site.kind} may depend on the secret`));
  gaps.forEach((gap) => source.remark(gap, `the proof stops here: ${gap.reason}`));
  const byKind = Object.keys(LEAK_FIXES).map((kind) => [
    kind,
    leaks.filter((leak) => leak.kind === kind),
  ]);
  return {
    subject: result.function,
    question: [
      `Secret: ${result.secrets.join(', ')}.`,
      `The observer sees the ${result.observer} of an address.`,
    ],
    place: leaks[0] ?? unproved[0] ?? gaps[0],
    sections: [
      leaks.length > 0 &&
        section(
          'Leaks',
          byKind.map(([kind, some]) => some.length > 0 && leakCard(kind, some)),
        ),
      unproved.length + gaps.length > 0 &&
        section(
          'Not proved',
          table(
            'sites',
            [placeColumn('at'), textColumn('kind', 'kind'), textColumn('why', 'reason')],
            unproved,
            {place: itself},
          ),
          table(
            'gaps',
            [
              placeColumn('the proof stops at'),
              textColumn('why', 'reason'),
              textColumn('to go on', 'hint'),
            ],
            gaps,
            {place: itself},
          ),
        ),
      pairs.length > 0 &&
        section(
          'Evidence',
          el('p.faint', 'Each pair of inputs was run on the processor. Other memory is zero.'),
          pairs.map(pairFacts),
        ),
      termsSection(
        result.preconditions,
        result.definitions,
        facts([['Public', codeList(result.public)]]),
      ),
    ],
  };
}
