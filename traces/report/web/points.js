// The charts of a sweep or a search. Its columns come as Base64.

const mostGroups = 48;  // Along one axis.
const mostSeries = 8;
const mostDots = 3000;

function decoded(text, Type) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = binary.charCodeAt(i);
  return new Type(bytes.buffer);
}

const shellWord = word => /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

class Key {
  constructor(column, places = decoded(column.places, Float32Array)) {
    Object.assign(this, column, {places});
    const parts = this.labels.map(label => label.match(/^([-+]?[\d.]+(?:e[-+]?\d+)?)\s*([^\d]*)$/i));
    this.isNumeric = parts.every(it => it && (this.numbers.length || it[2] === parts[0][2]));
    this.unit = this.isNumeric && !this.numbers.length ? parts[0]?.[2] : '';
    this.mixedUnits = this.numbers.length > 0;
    if (!this.numbers.length) this.numbers = parts.map((it, place) => this.isNumeric ? +it[1] : place);
    this.order = [...this.labels.keys()].sort((a, b) => this.numbers[a] - this.numbers[b]);
  }

  // Its values in order, with neighbours joined if there are more than `most`.
  groups(most) {
    const size = Math.ceil(this.order.length / most);
    const groupOf = new Int32Array(this.order.length);
    const all = [];
    for (let first = 0; first < this.order.length; first += size) {
      const places = this.order.slice(first, first + size);
      for (const place of places) groupOf[place] = all.length;
      const middle = places[places.length >> 1];
      all.push({value: this.numbers[middle], short: this.labels[middle].replace(/^\d*\.\d{4,}/, digits => number(+digits, 3)),
                label: places.length > 1 ? `${this.labels[places[0]]} to ${this.labels[places.at(-1)]}` : this.labels[middle]});
    }
    return {all, of: row => groupOf[this.places[row]], joined: size > 1};
  }

  axis(groups) {
    const values = groups.map(it => it.value);
    const log = this.isNumeric && values[0] > 0 && values.length > 2 && values[values.length >> 1] - values[0] < 0.25 * (values.at(-1) - values[0]);
    const byLabel = !this.isNumeric || this.mixedUnits || groups.length <= 10;
    return {title: this.name + (this.unit && !byLabel ? `, ${this.unit}` : ''), log, margin: this.isNumeric ? 0.03 : 0.15,
            names: this.isNumeric ? undefined : groups.map(it => it.short),
            ticks: byLabel ? groups.map(({value, short}) => ({value, label: short})) : undefined};
  }
}

class Points {
  constructor(data) {
    const Type = data.exact ? Float64Array : Float32Array;
    const columns = data.figures.map(it => ({...it, values: decoded(it.values, Type), format: it.is_time ? 'time' : 'number'}));
    const byName = new Map(columns.map(it => [it.name, it]));
    Object.assign(this, {data, keys: data.keys.map(it => new Key(it)), rows: [...Array(data.rows).keys()]});
    this.figures = columns.filter(it => !it.name.endsWith('.ci95')).map(it => {
      const first = it.values.find(Number.isFinite);
      return {...it, interval: byName.get(`${it.name}.ci95`)?.values,
              varies: it.values.some(value => Math.abs(value - first) > 1e-6 * Math.abs(first))};
    });
    // Of keys that are paired, the first stands for all. Labels are numbered as they come, so their places are equal.
    const isPaired = (a, b) => data.kind === 'sweep' && (b.labels.length < data.rows || !data.drawn_at_random) &&
                               a.places.every((place, row) => place === b.places[row]);
    this.varied = [];
    for (const key of [...(data.mixed ? [this.mixKey()] : []), ...this.keys.slice(data.mixed)].filter(it => it.labels.length > 1)) {
      const first = this.varied.find(other => isPaired(other, key));
      if (first) first.name += `, with ${key.name}`;
      else this.varied.push(Object.create(key));
    }
  }

  mixKey() {
    const places = new Map();
    const column = this.rows.map(row => {
      const label = this.keys.slice(0, this.data.mixed).map(key => key.labels[key.places[row]]).join(' + ');
      return places.get(label) ?? places.set(label, places.size).size - 1;
    });
    return new Key({name: 'mix', labels: [...places.keys()], numbers: []}, column);
  }

  // The figure that is most at odds with that one, since only a trade-off has a front worth seeing.
  rivalOf(figure) {
    const rows = this.rows.filter(row => row % Math.ceil(this.rows.length / 997) === 0);
    const gain = (it, a, b) => Math.sign(it.values[a] - it.values[b]) * (it.more_is_better ? 1 : -1) || 0;
    const accord = other => rows.reduce((sum, row, at) => {
      const partner = rows[(at * 7 + 3) % rows.length];
      return sum + gain(figure, row, partner) * gain(other, row, partner);
    }, 0);
    const others = this.figures.filter(it => it !== figure && it.varies);
    const usual = others.filter(it => /^(stp|fairness|antt|makespan_s)$|p99$|throughput_per_s$|slowdown$/.test(it.name));
    return (usual.length ? usual : others).map(it => [accord(it), it]).sort((a, b) => a[0] - b[0])[0]?.[1] ?? figure;
  }

  text(figure, value) { return figure.is_time ? time(value) : number(value, 5); }
  describe(row) { return this.keys.map(key => `${key.name} = ${key.labels[key.places[row]]}`).join('\n'); }

  command(row) {
    if (this.data.commands?.length) return this.data.commands[row];
    const labelOf = key => key.labels[key.places[row]];
    const tenants = this.keys.slice(0, this.data.mixed).map(key => ` --tenant ${shellWord(labelOf(key))}`);
    const settings = this.keys.slice(this.data.mixed).sort((a, b) => a.depth - b.depth).map(key =>
      ` --at ${shellWord(`${key.name}=${new Map(key.arguments).get(labelOf(key)) ?? labelOf(key)}`)}`);
    return this.data.run + tenants.join('') + settings.join('');
  }

  // What a mark needs to stand for that row. Of a group of rows it is the best.
  picker(row) {
    return {row, onclick: () => {
      this.picked.textContent = this.command(row);
      this.picked.scrollIntoView({block: 'nearest'});
    }};
  }

  // The mean, the range and the best row of each cell that has rows.
  summarise(rows, figure, cellOf) {
    const cells = new Map();
    for (const row of rows) {
      const value = figure.values[row];
      if (!Number.isFinite(value)) continue;
      const place = cellOf(row);
      if (!cells.has(place)) cells.set(place, {place, count: 0, mean: 0, low: value, high: value, row});
      const cell = cells.get(place);
      if (figure.more_is_better ? value > cell.high : value < cell.low) cell.row = row;
      cell.mean += (value - cell.mean) / ++cell.count;
      cell.low = Math.min(cell.low, value);
      cell.high = Math.max(cell.high, value);
    }
    return [...cells.values()].sort((a, b) => a.place - b.place);
  }

  tip(figure, cell, where) {
    const value = `${figure.name} = ${this.text(figure, cell.mean)}`;
    if (cell.count > 1) {
      return `${where}\n${value}, the mean of ${number(cell.count, 9)} points from ${this.text(figure, cell.low)} to ` +
             `${this.text(figure, cell.high)}\nClick for the command of the best`;
    }
    return `${this.describe(cell.row)}\n${value}${figure.interval ? ` ± ${this.text(figure, figure.interval[cell.row])}` : ''}\nClick for its command`;
  }
}

const joinedNote = (...keys) => keys.filter(([key, groups]) => groups?.joined)
  .map(([key, groups]) => `The ${number(key.labels.length, 9)} values of ${key.name} are joined into ${groups.all.length} groups.`).join(' ');

// Points that are drawn at random would leave a fine grid mostly blank.
const mostAlong = (points, rows, key) =>
  points.data.drawn_at_random && key.isNumeric ? Math.max(3, Math.min(mostGroups, Math.floor(Math.sqrt(rows.length / 3)))) : mostGroups;

function lineChart(chart, points, rows, figure, along, across) {
  const [xs, lines] = [along.groups(mostAlong(points, rows, along)), across?.groups(across.isNumeric ? Math.min(mostSeries, mostAlong(points, rows, across)) : 2 * mostSeries)];
  const cells = points.summarise(rows, figure, row => (lines?.of(row) ?? 0) * mostGroups + xs.of(row));
  const pooled = cells.some(cell => cell.count > 1);
  const series = (lines?.all ?? [{}]).map((line, place) => ({
    name: line.label, line: along.isNumeric, marks: xs.all.length > 24 ? 14 : 40,
    points: cells.filter(cell => Math.floor(cell.place / mostGroups) === place).map(cell => {
      const group = xs.all[cell.place % mostGroups];
      const margin = figure.interval?.[cell.row];
      return {x: group.value, y: cell.mean, ...points.picker(cell.row), tip: points.tip(figure, cell, `${along.name} = ${group.label}`),
              ...(pooled ? {low: cell.low, high: cell.high} : margin >= 0 ? {low: Math.max(0, cell.mean - margin), high: cell.mean + margin} : {})};
    }), shade: pooled ? 0.1 : 0.2}));
  chart.describe(`${figure.name} by ${along.name}`, `${pooled ? 'A mark is the mean of the points there, and the band spans their least to their greatest.' :
    figure.interval ? 'The band is the 95% confidence interval of the mean.' : ''} ${joinedNote([along, xs], [across, lines])}`.trim());
  const ys = cells.flatMap(cell => [cell.low, cell.high]);
  return xyChart(chart, {x: along.axis(xs.all), series, legendTitle: across?.name,
                         y: {title: figure.name, format: figure.format, log: least(ys) > 0 && greatest(ys) > 50 * least(ys) && !figure.interval}});
}

function mapChart(chart, points, rows, figure, along, across) {
  const [xs, ys] = [along, across].map(key => key.groups(mostAlong(points, rows, key)));
  const cells = points.summarise(rows, figure, row => ys.of(row) * mostGroups + xs.of(row));
  chart.describe(`${figure.name} over both`, `${cells.some(cell => cell.count > 1) ? 'A cell is the mean of the points in it. ' : ''}` +
    `${cells.length < xs.all.length * ys.all.length ? 'A blank cell has no legal point among those run. ' : ''}${joinedNote([along, xs], [across, ys])}`);
  return heatMap(chart, {
    x: {title: along.name, labels: xs.all.map(it => it.short), names: along.axis(xs.all).names},
    y: {title: across.name, labels: ys.all.map(it => it.short)},
    title: figure.name, format: figure.format, cells: cells.map(cell => {
      const [x, y] = [cell.place % mostGroups, Math.floor(cell.place / mostGroups)];
      return {x, y, value: cell.mean, ...points.picker(cell.row),
              tip: points.tip(figure, cell, `${along.name} = ${xs.all[x].label}\n${across.name} = ${ys.all[y].label}`)};
    })});
}

function frontChart(chart, points, rows, x, y) {
  const feasible = points.figures.find(it => it.name === 'meets the constraints')?.values;
  const cost = (figure, row) => figure.more_is_better ? -figure.values[row] : figure.values[row];
  const usable = rows.filter(row => Number.isFinite(x.values[row] + y.values[row]));
  let best = Infinity;
  const front = usable.filter(row => !feasible || feasible[row]).sort((a, b) => cost(x, a) - cost(x, b) || cost(y, a) - cost(y, b))
    .filter(row => cost(y, row) < best && (best = cost(y, row), true));
  const axis = figure => {
    const values = usable.map(row => figure.values[row]);
    const [low, high] = [least(values), greatest(values)];
    const log = low > 0 && high > 50 * low;
    return {title: `${figure.name}${figure.name === 'order tried' ? '' : `: ${figure.more_is_better ? 'more' : 'less'} is better`}`, format: figure.format, log,
            part: row => log ? Math.log(figure.values[row] / low) / Math.log(high / low) : (figure.values[row] - low) / (high - low || 1)};
  };
  const axes = {x: axis(x), y: axis(y)};
  // Of many points, one stands for those that it would hide.
  const thinned = all => all.length <= mostDots ? all :
    [...new Map(all.map(row => [Math.round(axes.x.part(row) * 110) * 100 + Math.round(axes.y.part(row) * 55), row])).values()];
  const dots = all => thinned(all).map(row => ({
    x: x.values[row], y: y.values[row], ...points.picker(row),
    tip: `${points.describe(row)}\n${[x, y].map(it => `${it.name} = ${points.text(it, it.values[row])}`).join('\n')}\nClick for its command`}));
  const onFront = new Set(front);
  const others = usable.filter(row => !onFront.has(row));
  const progress = x.name === 'order tried';
  chart.describe(progress ? 'The course of the search' : 'Pareto front',
    `${progress ? '' : `No point is better in both than ${front.length > 1 ? `the ${number(front.length, 9)}` : 'the one'} on the front. `}` +
    (usable.length > mostDots ? `Of ${number(usable.length, 9)} points, those that others would hide are left out.` : ''));
  return xyChart(chart, {...axes, series: [
    ...(feasible?.includes(0) ? [{name: 'misses a constraint', colour: '#e69f00', shape: 'cross', marks: 16, opacity: 0.6,
                                  points: dots(others.filter(row => !feasible[row]))}] : []),
    {name: 'others', colour: '#a5a5a5', shape: 'circle', marks: 16, opacity: 0.6, points: dots(others.filter(row => !feasible || feasible[row]))},
    {colour: '#0072b2', line: true, thickness: 1, points: dots(front).flatMap(({x, y}, at, all) => [{x, y}, {x: all[at + 1]?.x, y}])},
    {name: progress ? 'best so far' : 'the front', colour: '#0072b2', shape: 'diamond', marks: 70, points: dots(front)}]});
}

function aggregationNote(data) {
  const legal = data.kind === 'search' ? ' legal' : '';
  return [
    data.rows < data.points ? `To keep this file small, it holds ${data.kind === 'search' ? 'the best' : 'a random'} ` +
      `${number(data.rows, 9)} of the ${number(data.points, 12)}${legal} points.` : 
      data.points > 1 ? `It holds all ${number(data.points, 9)}${legal} points.` : '',
    data.figures_left_out ? `${data.figures_left_out} columns of figures are left out; --fields picks others.` : '',
    data.kind === 'search' ? 'The lines and the map include points that miss a constraint.' : '',
    data.exact ? '' : 'Figures are rounded to seven digits.',
    data.illegal ? `${number(data.illegal, 12)} ${data.illegal > 1 ? 'are' : 'is'} illegal${data.first_illegal ? `, the first because: ${data.first_illegal}` : ''}.` : '',
  ].filter(Boolean).join(' ');
}

function drawPoints(page, data) {
  const points = new Points(data);
  add(page, 'p', {className: 'note', id: 'aggregated', textContent: aggregationNote(data)});
  const controls = add(page, 'div', {className: 'controls'});
  const sheet = add(page, 'div', {className: 'sheet'});
  add(page, 'p', {className: 'note', textContent: 'Click a point for the command that runs it' +
                                                  (points.figures.some(it => it.interval) ? ', with the first of its seeds:' : ':')});
  const firstLegal = points.rows.findIndex(row => points.figures.some(it => Number.isFinite(it.values[row])));
  points.picked = add(page, 'pre', {className: 'command', id: 'command', textContent: firstLegal >= 0 ? points.command(firstLegal) : ''});
  const figures = [...points.figures.filter(it => it.varies || it.is_objective), ...points.figures.filter(it => !it.varies && !it.is_objective)];
  if (!figures.length) return;

  const keys = points.varied.length ? [...points.varied].sort((a, b) => b.isNumeric - a.isNumeric || b.labels.length - a.labels.length) : points.keys;
  const names = figures.map(it => it.name);
  const placeOf = (...tests) => Math.max(0, tests.map(test => figures.findIndex(it => (it.varies || it.is_objective) && test(it))).find(it => it >= 0) ?? 0);
  const isKey = figure => points.keys.some(key => key.name === figure.name);
  const goals = figures.filter(it => it.is_objective).sort((a, b) => isKey(a) - isKey(b));
  const first = goals.length ? figures.indexOf(goals[0]) : placeOf(it => data.by_tails && it.name.endsWith('.p99'), it => true);
  const rival = points.rivalOf(figures[first]);
  const second = placeOf(it => it === goals[1], it => it.name === 'order tried', it => it === rival);
  const redraw = () => window.drawn = draw();
  const chosen = {
    figure: addChoice(controls, 'Figure', names, first, redraw),
    along: addChoice(controls, 'by', keys.map(it => it.name), 0, redraw),
    across: addChoice(controls, 'and by', [...keys.map(it => it.name), 'nothing else'], Math.min(1, keys.length), redraw),
    against: addChoice(controls, 'Front against', names, second, redraw)};
  const filters = keys.filter(key => key.labels.length > 1 && key.labels.length <= 200).map(key =>
    [key, addChoice(controls, key.name, [...key.order.map(place => key.labels[place]), 'all'], key.order.length, redraw)]);

  function draw() {
    const [figure, against] = [figures[chosen.figure.value], figures[chosen.against.value]];
    const along = keys[chosen.along.value];
    const across = keys[chosen.across.value] === along ? undefined : keys[chosen.across.value];
    const fixed = filters.filter(([key, select]) => select.value < key.order.length).map(([key, select]) => [key, key.order[select.value]]);
    const rows = points.rows.filter(row => fixed.every(([key, place]) => key.places[row] === place));
    if (data.kind === 'search') Figure.in(sheet, 'front');
    const [lines, map, front] = ['lines', 'map', 'front'].map(name => Figure.in(sheet, name));
    lines.element.hidden = !along || isKey(figure) || along.name === 'schedule' && data.kind === 'search';
    map.element.hidden = lines.element.hidden || !across;
    front.element.hidden = figure === against;
    return Promise.all([
      lines.element.hidden || lineChart(lines, points, rows, figure, along, across),
      map.element.hidden || mapChart(map, points, rows, figure, along, across),
      front.element.hidden || frontChart(front, points, rows, against, figure)]);
  }
  return draw();
}
