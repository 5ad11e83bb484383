// A chart on the page. It keeps its Vega view while only the data and the signals change, which makes a redraw quick.

Object.assign(vega.dataflow.transforms, vega.transforms, vega['view-transforms'], vega.encode);

const formats = {
  number: value => Math.abs(value) >= 1e7 ? prefixed(value) : number(value, 6),
  percent,
  prefixed,
  time: (value, domain) => time(value, 9, domain ? greatest(domain.map(Math.abs)) : value),
  percentile: slower => percent(1 - slower).replace(/^100%$/, `${number(100 - 100 * slower, 9)}%`),
};
vega.functions.expressionFunction('label', (format, value, domain) => formats[format](value, domain));

const font = 'Helvetica, Arial, sans-serif';
const chartStyle = {
  axis: {labelFont: font, titleFont: font, labelFontSize: 12, titleFontSize: 12, titleFontWeight: 'normal', titlePadding: 8,
         titleLimit: 420, gridColor: '#ececec', domainColor: '#888', tickColor: '#888'},
  legend: {labelFont: font, titleFont: font, labelFontSize: 12, titleFontSize: 12, titleFontWeight: 'normal', labelLimit: 200,
           orient: 'bottom', columnPadding: 14, offset: 10},
  text: {font, fontSize: 12},
};

// Each channel of a mark from the field of that name.
const fields = (...names) => Object.fromEntries(names.map(name => [name, {field: name}]));
const scaled = (scale, field) => ({scale, field});

// For entries of {name, colour, shape}. Its scales go by number, as names may repeat.
function legendOf(entries, width, extra = {}) {
  if (!entries.length) return {scales: [], legends: []};
  const domain = entries.map((entry, place) => place);
  const scale = (name, range) => ({name, type: 'ordinal', domain, range});
  const entryWidth = 34 + 6.5 * Math.min(30, greatest(entries.map(entry => entry.name.length)));
  return {
    scales: [scale('keyFill', entries.map(it => it.colour)), scale('keyShape', entries.map(it => it.shape ?? 'square')),
             scale('keyName', entries.map(it => it.name))],
    legends: [{
      fill: 'keyFill', shape: 'keyShape', direction: 'horizontal', columns: Math.max(1, Math.floor(width / entryWidth)),
      symbolStrokeWidth: 0, symbolLimit: 49, encode: {labels: {update: {text: scaled('keyName', 'value')}}}, ...extra}],
  };
}

const figures = new Map();

let pendingResize;
addEventListener('resize', () => {
  clearTimeout(pendingResize);
  pendingResize = setTimeout(() => figures.forEach(figure => figure.element.hidden || figure.redraw?.()), 150);
});

class Figure {
  // The one of that name, which is made if need be.
  static in(sheet, name, wide = false) {
    if (!figures.has(name)) figures.set(name, new Figure(sheet, name, wide));
    return figures.get(name);
  }

  constructor(sheet, name, wide) {
    this.element = add(sheet, 'figure', {id: name, className: wide ? 'wide' : ''});
    this.header = add(this.element, 'header');
    this.title = add(this.header, 'b');
    this.svgButton = add(this.header, 'button', {
      textContent: 'SVG', title: 'Save this chart',
      onclick: async () => download(`${name}.svg`, await this.view.toSVG(), 'image/svg+xml')});
    this.controls = add(this.element, 'div', {className: 'controls'});
    this.canvas = add(this.element, 'div');
    this.note = add(this.element, 'p', {className: 'note'});
  }

  describe(title, note = '') {
    this.title.textContent = title;
    this.note.textContent = note;
    this.element.hidden = false;
    return this;
  }

  hide() { this.element.hidden = true; }
  get width() { return Math.max(300, this.element.clientWidth); }

  // `spec` names its scales, axes and marks. `data` and `signals` map names to values.
  async show(spec, data, signals = {}) {
    const whole = {
      background: '#fff', padding: 4, autosize: {type: 'fit-x', contains: 'padding', resize: true}, width: this.width, ...spec,
      data: Object.keys(data).map(name => ({name})), signals: Object.keys(signals).map(name => ({name}))};
    const text = JSON.stringify(whole);
    if (text !== this.spec) {
      this.spec = text;
      this.view?.finalize();
      this.view = new vega.view.View(vega.parser.parse(whole, chartStyle),
                                     {renderer: 'canvas', container: this.canvas, tooltip: showTip, logLevel: vega.util.Warn});
      this.view.addEventListener('click', (event, item) => item?.datum?.onclick?.());
    }
    for (const [name, values] of Object.entries(data)) this.view.data(name, values);
    for (const [name, value] of Object.entries(signals)) this.view.signal(name, value);
    await this.view.runAsync();
  }
}
