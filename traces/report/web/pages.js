// A page for each kind of data.

const addSheet = page => add(page, 'div', {className: 'sheet'});

function addTable(page, text, className = '') { showTable(add(page, 'pre', {className}), text); }

function addLead(page, result) {
  add(page, 'p', {className: 'lead', textContent: leadOf(result)});
  add(page, 'p', {className: 'note', textContent: result.notes.join(' ')});
}

const pages = {
  async run(page, {run}) {
    addLead(page, run.result);
    const sheet = addSheet(page);
    addTable(page, run.summary);
    await drawRun(sheet, run);
  },
  compare(page, {runs, table}) {
    addTable(page, table);
    return drawComparison(addSheet(page), runs);
  },
  async advise(page, {runs, devices, table}) {
    const sheet = addSheet(page);
    addTable(page, table);
    await adviceChart(Figure.in(sheet, 'ways', true), devices);
    await Promise.all(adviceLatencyCharts(sheet, devices, runs[0].tenants));
    add(page, 'h2', {textContent: `One run of each way on ${runs[0].result.device}`});
    add(page, 'p', {className: 'note', textContent: "These are of the scenario as written. The figures above rest on runs of their own length, so they differ."});
    const below = addSheet(page);
    await Promise.all([timeline(below, runs), causesByRun(below, runs)]);
  },
  sweep: drawPoints,
  async search(page, data) {
    await drawPoints(page, data);
    addTable(page, data.table, 'long');
    add(page, 'h2', {textContent: 'The first answer'});
    addLead(page, data.best.result);
    await drawRun(addSheet(page), data.best);
  },
  sections: drawSections,
};

async function openPage(data) {
  document.title = `Roofshare: ${data.title}`;
  if (data.kind === 'playground') return (window.playground = new Playground(data)).update(Boolean(data.question));
  add(document.body, 'h1', {textContent: document.title});
  await pages[data.kind](document.body, data);
}
