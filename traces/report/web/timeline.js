// Timelines of one or more runs on one axis: the SMs, and under them a lane for each stream.

// What is not a kernel differs in both shade and height.
const stateLooks = new Map([
  ['waiting', {fill: '#b9b9b9', part: 0.5}], ['waiting, evicted', {fill: '#000', part: 0.3}], ['switched out', {fill: '#e2dcc8', part: 0.75}],
  ['copying', {fill: '#4d4d4d', part: 0.7}], ['host', {fill: '#8c8c8c', part: 0.1}]]);
const mostSmsApart = 16;
const mostLanes = 48;

// Boxes in seconds and pixels. Their tips are made only when they are pointed at.
class TimelineLayout {
  constructor(runs) {
    Object.assign(this, {boxes: [], labels: [], rules: [], arrivals: [], kinds: new Set(), height: 0});
    for (const run of runs) {
      if (run.label !== undefined) this.label(run.label, (this.height += 22) - 9, true);
      this.addSms(run, runs.length > 1 ? 72 : 168);
      this.addLanes(run, runs.length > 1 ? 15 : 24);
    }
  }

  label(text, y, heading = false) {
    this.labels.push({text: shortened(text, heading ? 120 : 22), y: y + 4, x: heading ? 0 : -6, align: heading ? 'left' : 'right',
                      fontWeight: heading ? 'bold' : 'normal'});
  }

  addSms(run, room) {
    const apart = run.sms <= mostSmsApart;
    const pitch = apart ? Math.max(12, Math.min(36, room / run.sms)) : room / run.sms;
    const top = this.height;
    for (let sm = 0; sm < run.sms; sm += apart ? 1 : Math.ceil(run.sms / (room > 100 ? 6 : 3))) {
      this.label(`SM ${sm}`, top + sm * pitch + (apart ? pitch / 2 : 5));
      if (apart || sm === 0) this.rules.push({y: top + sm * pitch});
    }
    for (const [from, to, tenant, first, sms, blocks, firstWarp, warps, allWarps, phase, kernel, manyWaves] of run.blocks) {
      const kind = run.texts[phase];
      const moving = !['running', 'draining'].includes(kind);
      this.kinds.add(moving ? 'state being moved' : kind);
      const tip = () => `${run.tenants[tenant].name}: ${run.texts[kernel]}, ${kind}\n${blocks} block${blocks > 1 ? 's' : ''} on ` +
        `${sms > 1 ? `each of SMs ${first} to ${first + sms - 1}` : `SM ${first}`}, with ${percent(warps / run.warps_per_sm)} of its warp slots\n` +
        `${time(to - from)} from ${time(from, 6)}${manyWaves ? ', in many waves' : ''}`;
      const box = (y, height, opacity = 1) => this.boxes.push({
        from, to, y, height, tip, role: 'blocks', opacity, fill: moving ? '#882255' : colourOf(tenant), draining: kind === 'draining'});
      // Where SMs are too thin to draw one by one, those that are alike share a band.
      if (!apart) box(top + (first + sms * firstWarp / allWarps) * pitch, sms * warps / allWarps * pitch, 0.4 + 0.6 * allWarps / run.warps_per_sm);
      const [offset, height] = [firstWarp, warps].map(it => it / run.warps_per_sm * (pitch - 3));
      const pieces = height / blocks >= 4 ? blocks : 1;
      for (let sm = first; apart && sm < first + sms; ++sm) {
        for (let piece = 0; piece < pieces; ++piece) box(top + sm * pitch + 2 + offset + piece * height / pieces, height / pieces);
      }
    }
    this.rules.push({y: this.height += run.sms * pitch});
    this.height += 12;
  }

  addLanes(run, pitch) {
    const top = this.height;
    // Every tenant gets a lane before any gets a second.
    const placeInTenant = stream => stream - run.streams.findIndex(it => it.tenant === run.streams[stream].tenant);
    const chosen = [...run.streams.keys()].map(stream => [placeInTenant(stream), stream]).sort((a, b) => a[0] - b[0])
      .slice(0, mostLanes).map(it => it[1]).sort((a, b) => a - b);
    const streams = chosen.map(stream => run.streams[stream]);
    const tall = pitch - 6;
    streams.forEach(({tenant, name}, lane) =>
      this.label(name ? `${shortened(run.tenants[tenant].name, 12)} / ${name}` : run.tenants[tenant].name, top + lane * pitch + tall / 2));
    for (const [from, to, stream, kind, title, reason] of run.spans) {
      const lane = chosen.indexOf(stream);
      if (lane < 0) continue;
      const {tenant} = streams[lane];
      const {fill, part} = stateLooks.get(run.texts[kind]) ?? {fill: colourOf(tenant), part: 1};
      this.kinds.add(run.texts[kind]);
      this.boxes.push({
        from, to, fill, y: top + lane * pitch + tall * (1 - part) / 2, height: tall * part, role: run.texts[kind],
        text: part === 1 && tall > 12 ? run.texts[title] : '',
        tip: () => `${run.tenants[tenant].name}: ${run.texts[title]}, ${time(to - from)} from ${time(from, 6)}\n${run.texts[reason]}`.trim()});
    }
    for (const [arrival, end, tenant, late] of run.requests) {
      const lane = streams.findIndex(stream => stream.tenant === tenant);
      if (lane < 0) continue;
      this.kinds.add(late ? 'late request' : 'request');
      this.arrivals.push({
        at: arrival, y: top + lane * pitch - 2, fill: late ? '#d55e00' : '#333', shape: late ? 'diamond' : 'triangle-down',
        tip: () => `${run.tenants[tenant].name}: a request arrives at ${time(arrival, 6)}, and takes ${time(end - arrival)}${late ? ', which is late' : ''}`});
    }
    this.height += streams.length * pitch;
  }

  legend(run) {
    const bar = part => `M-1.2,${-part}H1.2V${part}H-1.2Z`;
    return [
      ...run.tenants.slice(0, 16).map(({name}, place) => ({name, colour: colourOf(place)})),
      ...[...[...stateLooks].map(([name, {fill, part}]) => ({name, colour: fill, shape: bar(part)})),
          {name: 'draining', colour: '#000', shape: 'M-1.2,-0.12h0.5v0.24h-0.5ZM-0.25,-0.12h0.5v0.24h-0.5ZM0.7,-0.12h0.5v0.24h-0.5Z'},
          {name: 'state being moved', colour: '#882255'}, {name: 'request', colour: '#333', shape: 'triangle-down'},
          {name: 'late request', colour: '#d55e00', shape: 'diamond'}].filter(it => this.kinds.has(it.name))];
  }
}

function drawTimeline(figure) {
  figure.redraw = () => drawTimeline(figure);
  const {layout, shown: [from, to]} = figure;
  const margin = 18 + 6.8 * greatest(layout.labels.filter(it => it.align === 'right').map(it => it.text.length));
  const width = figure.width - margin - 30;
  const scale = width / (to - from);
  const boxes = layout.boxes.filter(box => box.to > from && box.from < to).map(box => {
    const [left, right] = [Math.max(box.from, from), Math.min(box.to, to)];
    const pixels = (right - left) * scale;
    return {opacity: 1, ...box, left, right, pixels, outline: pixels > 3 && box.height > 2 ? 0.7 : 0};
  });
  const named = boxes.filter(box => box.text && box.pixels > 44).map(box => ({
    left: box.left, y: box.y + box.height / 2 + 4, text: box.text, limit: box.pixels - 8,
    fill: ['#0072b2', '#6b6b6b', '#009e73', '#d55e00'].includes(box.fill) ? '#fff' : '#000'}));
  const legend = legendOf(figure.legend, width);
  return figure.show({
    width, height: layout.height, autosize: 'none',
    padding: {left: margin, right: 30, top: 6, bottom: 52 + 17 * Math.ceil(figure.legend.length / legend.legends[0].columns)},
    scales: [{name: 'x', zero: false, domain: {signal: 'xDomain'}, range: 'width'}, ...legend.scales],
    axes: [{...axisOf('x', {format: 'time', title: 'time'}), tickCount: Math.floor(width / 110), titlePadding: 2}],
    legends: legend.legends.map(it => ({...it, orient: 'none', legendX: 0, legendY: layout.height + 44})),
    marks: [
      {type: 'rule', from: {data: 'rules'}, interactive: false, encode: {update: {
        ...fields('y'), x: {value: 0}, x2: {signal: 'width'}, stroke: {value: '#d0d0d0'}}}},
      {type: 'rect', name: 'pieces', from: {data: 'boxes'}, encode: {update: {
        x: scaled('x', 'left'), x2: scaled('x', 'right'), ...fields('y', 'height', 'fill'), fillOpacity: {field: 'opacity'},
        stroke: {signal: "datum.outline ? '#fff' : null"},
        strokeWidth: {field: 'outline'}, tooltip: {field: 'tip'}}}},
      {type: 'rule', from: {data: 'drains'}, interactive: false, encode: {update: {
        x: scaled('x', 'left'), x2: scaled('x', 'right'), ...fields('y'), stroke: {value: '#000'}, strokeDash: {value: [2, 3]}}}},
      {type: 'symbol', from: {data: 'arrivals'}, encode: {update: {
        x: scaled('x', 'at'), ...fields('y', 'fill', 'shape'), size: {signal: "datum.shape == 'diamond' ? 90 : 40"}, tooltip: {field: 'tip'}}}},
      {type: 'text', from: {data: 'named'}, interactive: false, encode: {update: {
        x: {...scaled('x', 'left'), offset: 5}, ...fields('y', 'text', 'limit', 'fill'), fontSize: {value: 11}}}},
      {type: 'text', from: {data: 'labels'}, encode: {update: fields('x', 'y', 'text', 'align', 'fontWeight')}}],
  }, {
    drains: boxes.filter(box => box.draining).map(({left, right, y, height}) => ({left, right, y: y + height / 2})),
    boxes, named, rules: layout.rules.map(it => ({...it})), labels: layout.labels.map(it => ({...it})),
    arrivals: layout.arrivals.filter(it => it.at >= from && it.at <= to).map(it => ({...it})),
  }, {xDomain: [from, to]});
}

function addZoom(figure) {
  // `about` is the part of the width that stays where it is.
  const move = (factor, about, shift = 0) => {
    const [[from, to], [first, last]] = [figure.shown, figure.whole];
    const length = Math.min(last - first, Math.max((to - from) * factor, last * 1e-8));
    const start = Math.max(first, Math.min(last - length, from + (to - from) * (about + shift) - length * about));
    figure.shown = [start, start + length];
    figure.zoomed = length < last - first;
    figure.frame ??= requestAnimationFrame(() => { figure.frame = null; figure.drawing = drawTimeline(figure); });
  };
  const partAt = event => (event.offsetX - figure.view.padding().left) / figure.view.width();
  for (const [textContent, title, ...how] of [['◀', 'Earlier', 1, 0, -0.5], ['▶', 'Later', 1, 0, 0.5], ['+', 'Zoom in', 0.5, 0.5],
                                              ['−', 'Zoom out', 2, 0.5], ['All', 'Show all', Infinity, 0]]) {
    figure.svgButton.before(add(figure.header, 'button', {textContent, title, onclick: () => move(...how)}));
  }
  figure.canvas.ondblclick = event => move(event.shiftKey ? 3 : 1 / 3, partAt(event));
  figure.canvas.onpointermove = event => event.buttons === 1 && move(1, 0, -event.movementX / figure.view.width());
  figure.canvas.addEventListener('wheel', event => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    move(Math.exp(Math.max(-0.5, Math.min(0.5, event.deltaY / 200))), partAt(event));
  }, {passive: false});
}

function timeline(sheet, runs) {
  const figure = Figure.in(sheet, 'timeline', true);
  const isCut = run => run.detail_s[1] < run.result.makespan_s * (1 - 1e-9);
  const first = greatest(runs.map(run => run.detail_s[0]));
  const end = greatest(runs.map(run => run.result.makespan_s));
  const last = least([end, ...runs.filter(isCut).map(run => run.detail_s[1])]);
  const title = 'Timeline, by SM and by tenant';
  if (!runs[0].streams.length || !(last > first)) return figure.hide();
  if (!figure.layout) addZoom(figure);

  figure.layout = new TimelineLayout(runs);
  figure.legend = figure.layout.legend(runs[0]);
  figure.whole = [first, last];
  // At first, about as much as can be told apart.
  const readable = greatest(runs.map(run => run.spans.map(span => span[1]).sort((a, b) => a - b)[run.sms > mostSmsApart ? 150 : 40] ?? last));
  const isCrowded = figure.layout.boxes.length > 2500 && readable > first;
  if (!figure.zoomed || figure.shown[1] > last) figure.shown = [first, isCrowded ? Math.min(last, readable) : last];
  figure.describe(title, [
    first > 0 || last < end ? `The timeline holds ${time(first)} to ${time(last)} of ${time(end)}; 'run --window' picks another part. ` +
                              'The other charts cover the whole run.' : '',
    figure.shown[1] < last ? 'It opens on the start; All shows the rest.' : '',
    runs[0].sms > mostSmsApart ? 'A darker band of SMs has more of its warp slots in use. Tenants that share those SMs split the band.' :
                                 "A block's height is its part of the SM's warp slots.",
    runs[0].streams.length > mostLanes ? `Only ${mostLanes} streams have a lane.` : '',
    'Point at a wait for its reason. Drag to move; double-click, or Ctrl and the wheel, to zoom.'].filter(Boolean).join(' '));
  return drawTimeline(figure);
}
