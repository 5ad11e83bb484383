// The charts of one run.

// Paul Tol's muted colours, which are as safe as the tenants'.
const causes = [['running', '#332288'], ['contention', '#cc6677'], ['waiting', '#b9b9b9'], ['switched_out', '#ddcc77'],
                ['preempted', '#882255'], ['copying', '#44aa99'], ['host', '#88ccee'], ['queued', '#999933']];
const mostCurves = 9;
const resourceNames = {issue: 'issue slots', fp32: 'FP32', fp64: 'FP64', integer: 'integer', special: 'special function', tensor: 'tensor',
                       load_store: 'load/store', sm_port: "SMs' ports", l2: 'L2', dram: 'DRAM'};

const leadOf = ({main_cause, deadline_misses: late}) =>
  main_cause + (late ? ` ${number(late, 12)} ${late > 1 ? 'requests miss their deadlines' : 'request misses its deadline'}.` : '');

// A step for each bin, with equal neighbours joined. `rows` are arrays by bin.
function steps(run, rows, point) {
  const points = [];
  const edge = bin => Math.min(bin * run.use.bin_s, run.result.makespan_s);
  rows[0].forEach((value, bin) => {
    const values = rows.map(row => row[bin]);
    if (bin > 0 && rows.every(row => row[bin] === row[bin - 1])) points.pop();
    else points.push({x: edge(bin), ...point(...values)});
    points.push({x: edge(bin + 1), ...point(...values)});
  });
  return points;
}

const overRun = run => ({title: 'time', format: 'time', domain: [0, run.result.makespan_s]});
const binNote = run => `Means over each ${time(run.use.bin_s, 3)}.`;

// Wider bins where the values keep changing, since narrow steps would only make a blur.
function withReadableBins(run) {
  const {bin_s, resources, tenants} = run.use;
  const changes = bins => bins.filter((value, bin) => value !== bins[bin - 1]).length;
  if (greatest([...tenants, ...Object.values(resources)].map(changes)) <= 100) return run;
  const width = bin => Math.max(0, Math.min(bin_s, run.result.makespan_s - bin * bin_s));
  const joined = bins => bins.flatMap((value, bin) =>
    bin % 2 ? [] : [(value * width(bin) + (bins[bin + 1] ?? 0) * width(bin + 1)) / (width(bin) + width(bin + 1))]);
  return withReadableBins({...run, use: {
    bin_s: 2 * bin_s, tenants: tenants.map(joined),
    resources: Object.fromEntries(Object.entries(resources).map(([name, bins]) => [name, joined(bins)]))}});
}

function resourceChart(figure, run) {
  const used = Object.entries(run.use.resources).filter(([name, bins]) => greatest(bins) >= 0.02 || name === 'dram');
  if (!used.length) return figure.hide();
  // The busiest, and DRAM, which is drawn last.
  const mean = name => name === 'dram' ? Infinity : run.result.utilization[name];
  const shown = used.sort(([a], [b]) => mean(a) - mean(b)).slice(-4);
  figure.describe('Resource use', `${binNote(run)}${used.length > shown.length ? ' DRAM and the three busiest others are shown.' : ''}`);
  return xyChart(figure, {x: overRun(run), y: {title: 'part of the peak', format: 'percent', domain: [0, 1.02]}, height: 170,
    series: shown.map(([name, bins], place) => ({
      name: resourceNames[name], line: true, thickness: 1.5, points: steps(run, [bins], y => ({y})),
      colour: otherColourOf(shown.length - 1 - place)}))});
}

function occupancyChart(figure, run) {
  if (!run.streams.length) return figure.hide();
  let below = run.use.tenants[0].map(() => 0);
  const series = run.use.tenants.map((bins, place) => {
    const above = bins.map((value, bin) => below[bin] + value);
    const points = steps(run, [below, above], (low, high) => ({low, high}));
    below = above;
    const isRest = place === run.use.tenants.length - 1 && place < run.tenants.length - 1;
    return {name: isRest ? 'the others' : run.tenants[place].name, points, shade: 1, colour: isRest ? '#ccc' : colourOf(place)};
  });
  figure.describe('Who holds the SMs', binNote(run));
  return xyChart(figure, {x: overRun(run), y: {title: 'warp slots', format: 'percent', domain: [0, 1.02]}, series, height: 170});
}

function rooflineChart(figure, run) {
  const flopsOf = kernel => kernel.flops.fp32 + kernel.flops.fp64 + kernel.flops.tensor;
  const kernels = run.kernels.filter(kernel => flopsOf(kernel) > 0 || kernel.bytes > 0);
  if (!kernels.length) return figure.hide();
  const units = ['fp32', 'fp64', 'tensor'].filter(unit => run.peak[unit] > 0 && (unit === 'fp32' || kernels.some(it => it.flops[unit] > 0)));
  const known = [...kernels.map(it => flopsOf(it) / it.bytes).filter(it => it > 0 && it < Infinity), ...units.map(it => run.peak[it] / run.peak.dram)];
  const [low, high] = [least(known) / 8, greatest(known) * 8];
  const roofs = units.map(unit => ({colour: '#555', line: true, thickness: 1.5, points: [
    {x: low / 2, y: low / 2 * run.peak.dram}, {x: run.peak[unit] / run.peak.dram, y: run.peak[unit]}, {x: high * 2, y: run.peak[unit]}]}));
  const roofNames = {points: units.map(unit => ({x: high * 2, y: run.peak[unit] * 1.4, label: `${resourceNames[unit]} peak`}))};
  const pairs = kernels.map(kernel => {
    const x = Math.max(low / 2, Math.min(high * 2, flopsOf(kernel) / kernel.bytes));
    const label = !kernel.bytes ? 'no bytes' : flopsOf(kernel) ? '' : 'no FLOPs';
    const work = flopsOf(kernel) || x * kernel.bytes;
    const tip = `${run.tenants[kernel.tenant].name}: ${kernel.name}, ${number(kernel.launches, 9)} launch${kernel.launches > 1 ? 'es' : ''}\n` +
      `${prefixed(flopsOf(kernel) || 0)} FLOPs and ${prefixed(kernel.bytes || 0)} bytes\n` +
      `${time(kernel.alone_s)} alone; ${time(kernel.in_company_s)} in company, after a wait of ${time(kernel.waited_s)}`;
    return {tenant: kernel.tenant, points: [{x, y: work / kernel.alone_s, tip, hollow: true, size: 130}, {x, y: work / kernel.in_company_s, tip, label}]};
  });
  const tenants = [...new Set(pairs.map(it => it.tenant))].sort((a, b) => a - b);
  figure.describe('Roofline', [
    'Hollow: alone on the whole GPU. Filled: in this run, from its first block to its last, on average.',
    kernels.some(it => !it.bytes || !flopsOf(it)) ? 'A kernel with no bytes is drawn at the right edge. One with no FLOPs is at the left, as near the roof as its traffic is to the peak.' : '',
    run.kinds_of_kernel > run.kernels.length ? `These take the most time, of ${number(run.kinds_of_kernel, 9)} kernels.` : '',
    run.result.tenants.some(it => it.estimated_demands) ? 'Some demands are estimates.' : ''].filter(Boolean).join(' '));
  return xyChart(figure, {
    x: {title: 'FLOPs for each byte of DRAM traffic', log: true, domain: [low / 2, high * 2]}, y: {title: 'FLOP/s', log: true, format: 'prefixed'},
    series: [...roofs, roofNames, ...pairs.map(({tenant, points}) => ({colour: colourOf(tenant), line: true, thickness: 1, points: points.map(({x, y}) => ({x, y}))})),
             ...tenants.map(tenant => ({name: run.tenants[tenant].name, colour: colourOf(tenant), shape: shapeOf(tenant), marks: 45,
                                        points: pairs.filter(it => it.tenant === tenant).flatMap(it => it.points)}))]});
}

// For each row, `tenant` is a tenant of a result.
function causeChart(figure, rows) {
  const shown = rows.slice(0, 64);
  const bars = shown.flatMap(({name, tenant}, row) => {
    let sum = 0;
    return causes.filter(([cause]) => tenant.time_s[cause] > 1e-9 * tenant.latency_s.mean).map(([cause, colour]) => {
      const seconds = tenant.time_s[cause];
      return {row, cause, colour, seconds, from: sum, to: sum += seconds / tenant.latency_s.mean,
              tip: `${name}: ${time(seconds)} ${cause.replace('_', ' ')}, ${percent(seconds / tenant.latency_s.mean)} of its latency`};
    });
  });
  figure.describe('Latency by cause', `At the right: the mean latency, and the slowdown.${rows.length > shown.length ? ' The first 64 are shown.' : ''}`);
  return barChart(figure, {
    x: {title: 'part of the mean latency', format: 'percent', domain: [0, 1]}, bars,
    rows: shown.map(({name, tenant}) => ({
      name, remark: tenant.starved ? 'starves' : `${time(tenant.latency_s.mean, 3)}, ${number(tenant.slowdown, 3)}×`})),
    legend: causes.filter(([cause]) => bars.some(bar => bar.cause === cause)).map(([cause, colour]) => ({name: cause.replace('_', ' '), colour}))});
}

// Each of `curves` has a `name`, a `colour` and a `tenant` of a run.
// A request is drawn at the part of them that are at least as slow.
function latencyChart(figure, title, curves) {
  const count = greatest(curves.map(it => it.tenant.timed));
  if (count < 2) return figure.hide();
  const slowerThan = {mean: 0.5, p50: 0.5, p95: 0.05, p99: 0.01, max: 1 / count};
  const rarest = least([1 / count, ...curves.flatMap(it => Object.keys(it.tenant.target_s).map(name => slowerThan[name]))]) / 1.3;
  const limits = new Map();
  const series = curves.slice(0, mostCurves).map(({name, tenant, colour: own}) => {
    const colour = curves.every(it => it.tenant.name === curves[0].tenant.name) ? '#000' : own;
    if (tenant.deadline_s) {
      limits.set(`${colour} deadline`, {colour, line: true, dash: [5, 4], thickness: 1.5, points: [
        {x: tenant.deadline_s, y: 1}, {x: tenant.deadline_s, y: rarest * 1.15, label: limits.size && colour !== '#000' ? '' : 'deadline'}, {x: tenant.deadline_s, y: rarest}]});
    }
    for (const [statistic, x] of Object.entries(tenant.target_s)) {
      const y = slowerThan[statistic];
      limits.set(`${colour} ${statistic}`, {colour, marks: 150, shape: 'diamond', points: [
        {x, y, hollow: true, label: `${statistic} target`, tip: `${tenant.name}: the target for ${statistic} is ${time(x)}`}]});
    }
    return {name, colour: own, line: true, marks: tenant.timed > 30 ? 8 : 30, points: tenant.latencies.map(([rank, x]) => ({
      x, y: (tenant.timed + 1 - rank) / tenant.timed, rank,
      tip: `${name}: ${number(rank, 12)} of ${number(tenant.timed, 12)} requests take at most ${time(x)}` +
           (rank === tenant.timed ? `\nThe slowest arrives at ${time(tenant.slowest_arrival_s, 7)}` : '')}))};
  });
  const all = [...series, ...limits.values()];
  const xs = all.flatMap(it => it.points.map(point => point.x));
  const ticks = [1, 0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7].filter(it => it >= rarest).map(value => ({value}));
  figure.describe(title, [
    'Further left is better; the tail is at the top.',
    curves.some(it => it.tenant.latencies.length < it.tenant.timed) ? 'Each curve passes through about a hundred of its requests, by rank.' : '',
    curves.length > mostCurves ? `Of ${curves.length}, it shows ${mostCurves}: the best policies, or the tenants that fare worst.` : ''].filter(Boolean).join(' '));
  return xyChart(figure, {x: {title: 'latency', format: 'time', log: greatest(xs) > 20 * least(xs), zero: greatest(xs) <= 20 * least(xs)},
                          y: {title: 'percentile', log: true, format: 'percentile', domain: [1, rarest], ticks}, series: all});
}

function drawRun(sheet, run) {
  const binned = withReadableBins(run);
  const curves = run.tenants.map((tenant, place) => ({name: tenant.name, tenant, colour: colourOf(place), result: run.result.tenants[place]}));
  const misses = ({result}) => result.deadline_misses + (result.target_met === false);
  if (curves.length > mostCurves) curves.sort((a, b) => misses(b) - misses(a) || b.result.slowdown - a.result.slowdown);
  return Promise.all([
    timeline(sheet, [run]),
    causeChart(Figure.in(sheet, 'causes'), run.result.tenants.map(tenant => ({name: tenant.name, tenant}))),
    latencyChart(Figure.in(sheet, 'latencies'), 'Latency distribution', curves),
    rooflineChart(Figure.in(sheet, 'roofline'), run),
    resourceChart(Figure.in(sheet, 'resources'), binned),
    occupancyChart(Figure.in(sheet, 'occupancy'), binned)]);
}
