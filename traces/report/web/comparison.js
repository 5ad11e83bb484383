// The charts of several runs of the same work, and of advice.

// With open arrivals stp says nothing of throughput, so it is the seconds of work, as timed alone, done in a second.
const throughputOf = run => run.has_open_arrivals ?
  run.result.tenants.reduce((sum, tenant) => sum + tenant.throughput_per_s * tenant.solo_s, 0) : run.result.stp;

function tradeOffChart(figure, runs, x, valueOf) {
  const title = runs[0].has_open_arrivals ? 'throughput: work done, in GPUs' : 'throughput: stp';
  return xyChart(figure, {x: {...x, margin: 0.1}, y: {title, margin: 0.12}, series: runs.map((run, place) => ({marks: 90, colour: otherColourOf(place), points: [{
    x: valueOf(run), y: throughputOf(run), label: shortened(run.label, 36),
    tip: `${run.label}\n${title} ${number(throughputOf(run))}\n${x.title} ${number(valueOf(run))}`}]}))});
}

function causesByRun(sheet, runs) {
  return causeChart(Figure.in(sheet, 'causes', true), runs[0].tenants.flatMap(({name}, place) =>
    runs.map(run => ({name: `${shortened(name, 14)}: ${run.label}`, tenant: run.result.tenants[place]}))));
}

function drawComparison(sheet, runs) {
  const tails = runs.map(run => run.worst_p99_ratio).filter(Number.isFinite);
  const hasTargets = runs[0].tenants.some(tenant => tenant.target_s.p99);
  const tenants = runs[0].tenants.slice(0, 4);
  return Promise.all([
    tradeOffChart(Figure.in(sheet, 'fairness').describe('Throughput against fairness', 'The top right is best.'), runs,
                  {title: 'fairness'}, run => run.result.fairness),
    tradeOffChart(Figure.in(sheet, 'tails').describe('Throughput against tail latency', 'The top left is best.'), runs,
                  {title: `worst p99, over ${hasTargets ? 'its target or ' : ''}its time alone`, log: greatest(tails) > 20 * least(tails)},
                  run => run.worst_p99_ratio),
    timeline(sheet, runs),
    causesByRun(sheet, runs),
    ...tenants.map(({name}, place) => latencyChart(Figure.in(sheet, `latencies-${place}`), `Latency of ${name}`,
                                                   runs.map((run, at) => ({name: run.label, tenant: run.tenants[place], colour: otherColourOf(at)}))))]);
}

const waysOf = devices => devices.flatMap(advice =>
  advice.results.map(way => ({...way, name: devices.length > 1 ? `${advice.device}: ${way.way}` : way.way})));

// For the first tenants: the figure that each has a target for, or else its mean.
function adviceLatencyCharts(sheet, devices, tenants) {
  const ways = waysOf(devices);
  return tenants.slice(0, 4).map(({name, target_s}, place) => {
    const statistic = Object.keys(target_s).at(-1) ?? 'mean';
    const latencies = ways.map(way => way.tenants[place].latency_s[statistic] ?? NaN);
    const figure = Figure.in(sheet, `latency-${place}`)
      .describe(`Latency of ${name}, at the load given`, target_s[statistic] ? 'The dashed line is its target.' : '');
    return barChart(figure, {
      x: {title: `${statistic} latency`, format: 'time'}, rule: target_s[statistic],
      rows: ways.map((way, row) => ({name: way.name, remark: latencies[row] ? time(latencies[row]) : 'starves'})),
      bars: latencies.map((to, row) => ({row, from: 0, to, colour: colourOf(place)}))});
  });
}

function adviceChart(figure, devices) {
  const byLoad = devices[0].ranked_by === 'load';
  const ways = waysOf(devices).map(way => ({...way, value: byLoad ? way.load : way.stp}));
  figure.describe(byLoad ? 'The load that each way sustains within the targets' : 'The throughput of each way',
                  byLoad ? "The dashed line is the load given. A solid line spans the model's error." : '');
  return barChart(figure, {
    x: {title: byLoad ? 'load, as a multiple of the rates given' : 'stp'}, rule: byLoad ? 1 : undefined,
    rows: ways.map(way => ({name: way.name, remark: `${number(way.value, 3)}${way.targets_met ? '' : ', misses its targets'}`})),
    bars: ways.map((way, row) => ({row, from: 0, to: way.value, low: way.load_if_slower, high: way.load_if_faster,
                                   colour: way.targets_met ? '#56b4e9' : '#b9b9b9', tip: `${way.name}\n${way.cause}`}))});
}
