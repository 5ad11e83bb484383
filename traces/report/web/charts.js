// The kinds of chart, but for the timeline.

function domainOf(axis, values) {
  if (axis.domain) return axis.domain;
  const usable = values.filter(value => Number.isFinite(value) && (!axis.log || value > 0));
  if (!usable.length) return [axis.log ? 0.1 : 0, 1];
  const [low, high] = [axis.zero ? Math.min(0, least(usable)) : least(usable), greatest(usable)];
  if (axis.log) return [low / Math.max(1.05, (high / low) ** 0.04), high * Math.max(1.05, (high / low) ** 0.04)];
  const margin = (high - low > 1e-6 * Math.abs(high) ? high - low : Math.abs(high) || 1) * (axis.margin ?? 0.05);
  return [axis.zero && low === 0 ? 0 : low - margin, high + margin];
}

// Round values, few enough to be read.
function logTicks([low, high]) {
  [low, high] = [Math.min(low, high), Math.max(low, high)];
  if (high < 3 * low) return vega.scale.scale('linear')().domain([low, high]).ticks(5);
  const decades = Math.log10(high / low);
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += Math.ceil(decades / 7)) {
    ticks.push(...(decades < 2.2 ? [1, 2, 5] : [1]).map(digit => +`${digit}e${power}`));
  }
  return ticks.filter(tick => tick >= low * 0.999999 && tick <= high * 1.000001);
}

// Names along the bottom slant, since one that was left out could not be guessed as a number can.
const slanted = axis => axis.names?.length * greatest((axis.names ?? []).map(it => it.length)) > 50 ?
  {labelAngle: -45, labelAlign: 'right', labelOverlap: false, labelFontSize: axis.names.length > 24 ? 9 : 12} : {};

function axisOf(name, axis) {
  const text = axis.ticks?.some(tick => tick.label) ? scaled(`${name}Labels`, 'value') :
    {signal: `label('${axis.format ?? 'number'}', datum.value, ${axis.log ? 'null' : `${name}Domain`})`};
  return {
    scale: name, orient: name === 'x' ? 'bottom' : 'left', title: axis.title, grid: true, labelOverlap: 'greedy', labelSeparation: 6,
    ...(axis.log || axis.ticks ? {values: {signal: `${name}Ticks`}} : {tickCount: 5}), ...slanted(axis),
    encode: {labels: {update: {text}}}};
}

// Each label goes to the nearest place beside its point where it covers no other label, and no other labelled point.
function placeLabels(points, place, width, height) {
  const labelled = points.filter(point => point.label);
  const taken = labelled.map(place).map(([x, y]) => ({left: x - 6, top: y, length: 12}));
  return labelled.map(point => {
    const [x, y] = place(point);
    const length = 6.5 * point.label.length;
    const choices = [0, -13, 13, -26, 26, -39, 39, -52, 52, 65, 78, 91].flatMap(dy => [9, -9].map(dx => ({
      dx, dy, length, left: dx > 0 ? x + dx : x + dx - length, top: y + dy})));
    const isFree = ({left, top}) => left > 0 && left + length < width + 8 && top > -4 && top < height &&
      !taken.some(it => Math.abs(it.top - top) < 12 && left < it.left + it.length && it.left < left + length);
    const {dx, dy} = taken[taken.push(choices.find(isFree) ?? choices[0]) - 1];
    return {x: point.x, y: point.y, text: point.label, align: dx < 0 ? 'right' : 'left', dx, dy: dy + 4};
  });
}

// A series has `points` of {x, y} with any of {low, high, tip, label, hollow, onclick}. It is drawn as a `line`, as `marks`
// of that size, or both, and as a band wherever its points have `low` and `high`. One with a `name` is in the legend.
function xyChart(figure, chart) {
  figure.redraw = () => xyChart(figure, chart);
  const {x, y, series, height = 250, legendTitle} = chart;
  const styled = series.map((it, place) => ({
    colour: colourOf(place), shape: shapeOf(place), ...it,
    points: it.points.filter(point => Number.isFinite(point.x) && Number.isFinite(point.y ?? point.low))}));
  const rows = wanted => styled.flatMap(({points, ...style}, group) => points.filter(point => wanted(style, point)).map(point => ({
    group, colour: style.colour, shape: style.shape, size: style.marks, dash: style.dash ?? [1, 0], opacity: style.opacity ?? 1,
    thickness: style.thickness ?? 2, shade: style.shade ?? 0.2, fill: point.hollow ? '#fff' : style.colour, ...point})));
  const all = styled.flatMap(it => it.points);
  const domains = {x: domainOf(x, all.map(it => it.x)), y: domainOf(y, all.flatMap(it => [it.y, it.low, it.high]))};
  const part = (axis, [low, high], value) => axis.log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  const room = figure.width - 70;
  const labels = placeLabels(all, it => [room * part(x, domains.x, it.x), height * (1 - part(y, domains.y, it.y))], room, height);

  const at = {x: scaled('x', 'x'), y: scaled('y', 'y')};
  const bySeries = (data, mark) => ({
    type: 'group', clip: true, from: {facet: {name: `${data}Part`, data, groupby: 'group'}},
    encode: {update: {width: {signal: 'width'}, height: {signal: 'height'}}}, interactive: false,
    marks: [{from: {data: `${data}Part`}, interactive: false, ...mark}]});
  const legend = legendOf(styled.filter(it => it.name !== undefined).map(it => ({...it, shape: it.marks ? it.shape : 'square'})),
                          room, {title: legendTitle});
  const axes = Object.entries({x, y});
  return figure.show({
    height,
    scales: [...legend.scales, ...axes.flatMap(([name, axis]) => [
      {name, type: axis.log ? 'log' : 'linear', zero: false, domain: {signal: `${name}Domain`}, range: name === 'x' ? 'width' : 'height'},
      ...(axis.ticks ? [{name: `${name}Labels`, type: 'ordinal', domain: axis.ticks.map(it => it.value),
                         range: axis.ticks.map(it => shortened(it.label ?? '', 28))}] : [])])],
    axes: axes.map(([name, axis]) => axisOf(name, axis)),
    legends: legend.legends,
    marks: [
      bySeries('bands', {type: 'area', encode: {update: {x: at.x, y: scaled('y', 'low'), y2: scaled('y', 'high'),
                                                         fill: {field: 'colour'}, fillOpacity: {field: 'shade'}}}}),
      bySeries('lines', {type: 'line', encode: {update: {...at, stroke: {field: 'colour'}, strokeWidth: {field: 'thickness'},
                                                         strokeDash: {field: 'dash'}, strokeJoin: {value: 'round'}}}}),
      {type: 'symbol', name: 'dots', from: {data: 'marks'}, encode: {update: {
        ...at, ...fields('shape', 'size', 'fill', 'opacity'), stroke: {field: 'colour'}, strokeWidth: {value: 1.5},
        tooltip: {field: 'tip'}, cursor: {signal: "datum.onclick ? 'pointer' : 'default'"}}}},
      {type: 'text', from: {data: 'labels'}, interactive: false, encode: {update: {...at, ...fields('text', 'align', 'dx', 'dy')}}}],
  }, {
    bands: rows((style, point) => Number.isFinite(point.low)), lines: rows(style => style.line), marks: rows(style => style.marks), labels,
  }, Object.fromEntries(axes.flatMap(([name, axis]) => [
    [`${name}Domain`, domains[name]],
    [`${name}Ticks`, axis.ticks?.map(it => it.value) ?? (axis.log ? logTicks(domains[name]) : [])]])));
}

// Each of `rows` has a `name` and any `remark`. `bars` have {row, from, to, colour, tip}, and may be one of `lanes` in their
// row, or have an interval from `low` to `high`. `rule` is a value to mark.
function barChart(figure, chart) {
  figure.redraw = () => barChart(figure, chart);
  const {x, rows, bars, legend = [], lanes = 1, rule} = chart;
  const pitch = lanes * (lanes > 1 ? 11 : rows.length > 12 ? 12 : 22) + 8;
  const thickness = (pitch - 8) / lanes;
  const placed = bars.filter(bar => Number.isFinite(bar.to)).map(bar => {
    const y = bar.row * pitch + 4 + (bar.lane ?? 0) * thickness;
    return {...bar, y, y2: y + thickness, yc: y + thickness / 2};
  });
  const texts = rows.flatMap((row, place) => [{text: shortened(row.name, 34), side: 0}, {text: row.remark ?? '', side: 1}]
    .map(it => ({...it, y: (place + 0.5) * pitch + 4})));
  const key = legendOf(legend, figure.width - 150);
  return figure.show({
    height: rows.length * pitch,
    scales: [{name: 'x', zero: false, domain: {signal: 'xDomain'}, range: 'width'}, ...key.scales],
    axes: [axisOf('x', x)],
    legends: key.legends,
    marks: [
      {type: 'rect', name: 'bars', from: {data: 'boxes'}, encode: {update: {
        x: scaled('x', 'from'), x2: scaled('x', 'to'), ...fields('y', 'y2'), fill: {field: 'colour'}, tooltip: {field: 'tip'}}}},
      {type: 'rule', from: {data: 'intervals'}, interactive: false, encode: {update: {
        x: scaled('x', 'low'), x2: scaled('x', 'high'), y: {field: 'yc'}, stroke: {value: '#000'}, strokeWidth: {value: 1.5}}}},
      {type: 'rule', from: {data: 'rules'}, interactive: false, encode: {update: {
        x: scaled('x', 'at'), y: {value: 0}, y2: {signal: 'height'}, stroke: {value: '#000'}, strokeDash: {value: [4, 3]}}}},
      {type: 'text', from: {data: 'texts'}, encode: {update: {
        ...fields('text', 'y'), x: {signal: 'datum.side ? width + 6 : -6'}, align: {signal: "datum.side ? 'left' : 'right'"}}}}],
  }, {boxes: placed, intervals: placed.filter(it => it.high > it.low).map(it => ({...it})), rules: rule ? [{at: rule}] : [], texts},
  {xDomain: domainOf({zero: true, ...x}, [rule, ...placed.flatMap(it => [it.from, it.to, it.high])])});
}

// `x` and `y` have a title and `labels`. `cells` have {x, y} as places among those, and a `value`, a `tip` and any `onclick`.
function heatMap(figure, chart) {
  figure.redraw = () => heatMap(figure, chart);
  const {x, y, cells, title, format} = chart;
  const [low, high] = [least(cells.map(it => it.value)), greatest(cells.map(it => it.value))];
  const domain = cells.length ? [low, high > low ? high : low + (Math.abs(low) || 1)] : [0, 1];
  const roomy = x.labels.length * 56 < figure.width - 170 && y.labels.length <= 14;
  const side = (name, axis) => ({
    scale: name, orient: name === 'x' ? 'bottom' : 'left', title: axis.title, labelOverlap: 'greedy', labelSeparation: 6, ticks: false,
    labelPadding: 5, ...slanted(axis), encode: {labels: {update: {text: scaled(`${name}Labels`, 'value')}}}});
  const centre = name => ({...scaled(name, name), band: 0.5});
  return figure.show({
    height: Math.max(120, Math.min(250, 50 * y.labels.length)),
    scales: [{name: 'fill', zero: false, domain, range: {scheme: 'viridis'}}, ...Object.entries({x, y}).flatMap(([name, {labels}]) => [
      {name, type: 'band', domain: [...labels.keys()], range: name === 'x' ? 'width' : 'height', reverse: name === 'y'},
      {name: `${name}Labels`, type: 'ordinal', domain: [...labels.keys()], range: labels.map(it => shortened(it, 28))}])],
    axes: [side('x', x), side('y', y)],
    legends: [{fill: 'fill', type: 'gradient', direction: 'horizontal', title, titleLimit: 400, gradientLength: 260, tickCount: 4,
               encode: {labels: {update: {text: {signal: `label('${format}', datum.value, domain('fill'))`}}}}}],
    marks: [
      {type: 'rect', name: 'tiles', from: {data: 'cells'}, encode: {update: {
        x: scaled('x', 'x'), y: scaled('y', 'y'), width: {scale: 'x', band: 1, offset: 0.5}, height: {scale: 'y', band: 1, offset: 0.5},
        fill: scaled('fill', 'value'), tooltip: {field: 'tip'}, cursor: {value: 'pointer'}}}},
      {type: 'text', from: {data: 'texts'}, interactive: false, encode: {update: {
        x: centre('x'), y: centre('y'), ...fields('text', 'fill'), align: {value: 'center'}, dy: {value: 4}, fontSize: {value: 11}}}}],
  }, {cells, texts: (roomy ? cells : []).map(({x, y, value}) => ({
    x, y, text: format === 'time' ? time(value, 3) : number(value, 3), fill: value - low > 0.6 * (domain[1] - low) ? '#000' : '#fff'}))});
}
