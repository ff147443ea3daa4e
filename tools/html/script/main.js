// Puts the page together: the answer, then the command's sections, and the source beside them.

const PAGES = {
  show: showPage,
  scale: scalePage,
  hitmiss: hitmissPage,
  layout: layoutPage,
  diff: diffPage,
  project: projectPage,
  leaks: leaksPage,
  report: reportPage,
};

const KEYS = [
  [['Tab'], 'next control'],
  [['↑', '↓', 'PgUp', 'PgDn', 'Home', 'End'], 'move in a table or a list'],
  [['←', '→', '*'], 'close, open, or open all of a branch'],
  [['Enter'], 'sort, or go to the source'],
  [['Esc'], 'come back'],
];

function themeButton() {
  const themes = {auto: '', light: 'light', dark: 'dark'};
  const names = Object.keys(themes);
  let turn = 0;
  const onclick = () => {
    const name = names[++turn % names.length];
    document.documentElement.style.colorScheme = themes[name];
    refill(button, `Theme: ${name}`);
  };
  const button = el('button.plain', {onclick}, 'Theme: auto');
  return button;
}

function navigation(sections) {
  return el(
    'nav',
    {'aria-label': 'Sections'},
    el('a.brand', {href: '#top'}, document.title),
    el(
      'span.links',
      sections.map((node) => el('a', {href: `#${node.id}`}, node.firstChild.textContent)),
    ),
    themeButton(),
  );
}

function heading(page) {
  const [first = page.subject, ...rest] = [...takeWords('answer'), ...(page.answer ?? [])];
  const doubts = takeWords('doubts');
  return el(
    'header',
    !first.startsWith(page.subject) && el('p.subject', page.subject),
    el('h1', first),
    rest.map((line) => el('p.more', line)),
    el(
      'div.question',
      [...takeWords('question'), ...(page.question ?? [])].map((line) => el('p', line)),
    ),
    doubts.length > 0 &&
      el(
        'div.notice',
        {role: 'note'},
        doubts.map((line) => el('p', line)),
      ),
  );
}

function main() {
  const command = document.title.split(' ').at(-1);
  const treeData = takeJson('tree');
  const tree = treeData && new Tree(treeData);
  const page = PAGES[command]({
    result: takeJson('result', command === 'project' ? keepDigits : undefined),
    maps: takeJson('maps'),
    tree,
  });
  const sections = page.sections.flat().filter(Boolean);
  const pane = source.pane();
  const keys = KEYS.map(([names, text]) =>
    el(
      'span',
      names.map((name) => el('kbd', name)),
      ` ${text}`,
    ),
  );
  fill(document.body, [
    navigation(pane ? [...sections, pane] : sections),
    el('div.columns', el('main', heading(page), sections), pane && el('aside', pane)),
    el('footer.faint', keys),
  ]);
  document.title = visible(`${page.subject} · ${document.title}`);
  if (choice.first) choice.set(choice.first, choice);
  source.show(page.place ?? tree?.places[tree.placesOf(0)[0]]);
}

try {
  main();
} catch (error) {
  document.body.append(
    el('p.notice', `This page is damaged, and cannot be drawn: ${error.message}`),
  );
  throw error;
}
