// The charts of traces/report/charts.hpp.

function sectionChart(figure, {title, x_title, x, lines, categories}) {
  figure.describe(title);
  if (categories.length) {
    return barChart(figure, {
      x: {title: x_title}, rows: categories.map(name => ({name})), lanes: lines.length,
      legend: lines.length > 1 ? lines.map(({name}, place) => ({name, colour: colourOf(place)})) : [],
      bars: lines.flatMap(({name, y}, lane) =>
        y.map((to, row) => ({row, lane, from: 0, to: to ?? NaN, colour: colourOf(lane), tip: `${categories[row]}, ${name}: ${number(to)}`})))});
  }
  const series = lines.map((line, place) => ({
    name: line.name, line: x.length > 0, marks: x.length ? 36 : 14, opacity: x.length ? 1 : 0.6,
    // Lines often coincide.
    dash: place % 2 ? [6, 3] : [1, 0],
    points: line.y.map((y, at) => ({x: x[at] ?? line.x[at], y, tip: `${line.name}: ${number(y)} at ${number(x[at] ?? line.x[at])}`}))}));
  if (x.length) return xyChart(figure, {x: {title: x_title, log: true, ticks: x.map(value => ({value}))}, y: {zero: true, title: shortened(title, 44)}, series});

  const domain = domainOf({log: true}, lines.flatMap(line => [...line.x, ...line.y]));
  const agreement = {colour: '#000', shade: 0.1, points: domain.map(at => ({x: at, low: 0.9 * at, high: 1.1 * at}))};
  return xyChart(figure, {x: {title: x_title, log: true, domain}, y: {title: 'predicted', log: true, domain}, series: [...series, agreement]});
}

function drawSections(page, {sections}) {
  const drawings = [];
  for (const section of sections) {
    add(page, 'h2', {textContent: section.title});
    add(page, 'p', {textContent: section.introduction});
    for (const {heading, charts} of section.rows) {
      add(page, 'h3', {textContent: heading});
      const sheet = add(page, 'div', {className: charts.length % 3 ? 'sheet' : 'sheet small'});
      for (const chart of charts) drawings.push(sectionChart(Figure.in(sheet, `chart-${figures.size + 1}`), chart));
    }
    showTable(add(page, 'pre'), section.table);
  }
  return Promise.all(drawings);
}
