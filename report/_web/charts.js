// Draws the charts against time, which share their pointer and their zoom.
"use strict";

/**
 * What curves.go writes.
 * @typedef {(number | null)[]} Values
 * @typedef {object} Curves
 * @property {number[]} bars The place of each point among all the bars.
 * @property {string[]} times
 * @property {{name: string, values: Values}[]} equity
 * @property {Values} drawdown
 * @property {Values} sharpe
 * @property {Values} ic
 * @property {Values} dailyIC
 * @property {{symbol: string, close: Values, trades: {b: number[], v: number[]}[]}[]} prices
 *
 * @typedef {{min: number, max: number}} View
 * @typedef {{series: uPlot.Series[], values: Values[], scale?: uPlot.Scale, axis?: uPlot.Axis, over?: (chart: uPlot) => void}} Drawing
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} name A custom property of the style sheet. */
function theme(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

/**
 * Flips a toggle button and returns its new state.
 * @param {Element} button
 */
function toggle(button) {
  button.ariaPressed = String(button.ariaPressed !== "true");
  return button.ariaPressed === "true";
}

/**
 * An axis that counts bars, so closed markets leave no gaps, and is marked where the year, month,
 * day, hour or minute turns. Times stay the data's own text: no zone is ever applied to them.
 * @param {Curves} curves
 * @returns {uPlot.Axis}
 */
function timeAxis({ bars, times }) {
  const units = [
    { length: 4, room: 56, from: 0, to: 4 },
    { length: 7, room: 72, from: 0, to: 7 },
    { length: 10, room: 92, from: 0, to: 10 },
    { length: 13, room: 96, from: 5, to: 16 },
    { length: Infinity, room: 110, from: 5, to: 19 },
  ];
  /** @type {string[]} */
  let labels = [];
  return {
    splits(chart, _axis, min, max) {
      /** @type {number[]} */
      let turns = [];
      let unit = units[0];
      for (unit of units) {
        const { length } = unit;
        turns = [...bars.keys()].filter(
          (i) => bars[i] >= min && bars[i] <= max && i > 0 && times[i].slice(0, length) !== times[i - 1].slice(0, length),
        );
        if (turns.length >= 3 || length >= times[0].length) break;
      }
      const every = Math.ceil((turns.length * unit.room) / (chart.width - 60));
      const last = max - ((max - min) * (unit.room / 2 - 24)) / (chart.width - 60); // whose label is not cut off
      turns = turns.filter((i, n) => n % every === 0 && bars[i] <= last);
      labels = turns.map((i) => times[i].slice(unit.from, unit.to).replace("T", " "));
      return turns.map((i) => bars[i]);
    },
    values: () => labels,
  };
}

/**
 * Leaves a little room round the values on a log scale. They are null when no curve is shown.
 * @param {number | null} min
 * @param {number | null} max
 * @returns {[number, number]}
 */
function logRange(min, max) {
  if (min === null || max === null) return [0.5, 2];
  const room = Math.max((max / min) ** 0.04, 1.0001);
  return [min / room, max * room];
}

/**
 * Round values for a log scale between min and max, or even steps if they are close.
 * @param {number} min
 * @param {number} max
 */
function logSplits(min, max) {
  const decades = Math.log10(max / min);
  if (decades < 0.7) {
    const power = 10 ** Math.floor(Math.log10((max - min) / 6));
    const step = power * ([1, 2, 5].find((n) => n * power >= (max - min) / 6) ?? 10);
    return Array.from({ length: 7 }, (_, i) => (Math.ceil(min / step) + i) * step).filter((v) => v <= max);
  }
  const splits = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); power += Math.ceil(decades / 8)) {
    for (const n of decades < 3 ? [1, 2, 5] : [1]) splits.push(n * 10 ** power);
  }
  return splits.filter((v) => v >= min && v <= max);
}

/** @param {number | null} value */
function multiple(value) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size >= 1e6) return value.toExponential(1) + "×";
  return value.toFixed(size >= 100 ? 0 : 2) + "×";
}

/** @param {number} value */
function mark(value) {
  const extreme = value !== 0 && (Math.abs(value) >= 1e6 || Math.abs(value) < 1e-4);
  return extreme ? value.toExponential(0) : String(Number(value.toPrecision(6)));
}

/**
 * @param {number | null | undefined} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  return value?.toFixed(decimals) ?? "–";
}

/**
 * Puts a drawing on a log scale.
 * @param {Drawing} drawing
 * @returns {Drawing}
 */
function logarithmic(drawing) {
  return {
    ...drawing,
    values: drawing.values.map((values) => values.map((v) => (Number(v) <= 0 ? null : v))),
    scale: { distr: 3, range: (_chart, min, max) => logRange(min, max) },
    axis: { ...drawing.axis, splits: (_chart, _axis, min, max) => logSplits(min, max), filter: (_chart, splits) => splits },
  };
}

/**
 * A series that is shaded down, or up, to 0.
 * @param {Values} values
 * @returns {Drawing}
 */
function area(values) {
  const stroke = theme("--series-0");
  return {
    series: [{ stroke, width: 1.2, fill: `color-mix(in srgb, ${stroke} 16%, transparent)` }],
    values: [values],
    scale: { range: (_chart, min, max) => [Math.min(min * 1.1, -0.001), Math.max(max * 1.1, 0.001)] },
  };
}

/**
 * Marks the weightiest trades in view, as many as there is room for.
 * @param {uPlot} chart
 * @param {Curves["prices"][0]["trades"]} trades
 */
function markTrades(chart, trades) {
  const { ctx, bbox } = chart;
  const { min = 0, max = 0 } = chart.scales.x;
  const [size, won, lost, paper] = [4.5 * devicePixelRatio, theme("--good"), theme("--bad"), theme("--card")];
  const inView = trades.filter(({ b }) => b[1] >= min && b[0] <= max);
  const shown = inView.slice(0, Math.round(chart.width / 12));
  ctx.save();
  ctx.clip(new Path2D(`M${bbox.left} ${bbox.top - size}h${bbox.width}v${bbox.height + 2 * size}h${-bbox.width}z`));
  ctx.lineWidth = 1.4 * devicePixelRatio;
  for (const { b, v } of shown.toReversed()) {
    const [x, exitX] = b.map((bar) => chart.valToPos(bar, "x", true));
    const [y, exitY] = v.slice(0, 2).map((price) => chart.valToPos(price, "y", true));
    const [, , side, gain] = v;
    const entry = new Path2D(`M${x} ${y - side * size}l${size} ${side * 1.8 * size}h${-2 * size}z`);
    ctx.strokeStyle = gain > 0 ? won : lost;
    ctx.fillStyle = gain > 0 ? won : paper;
    ctx.stroke(new Path2D(`M${x} ${y}L${exitX} ${exitY}m0 ${-size / 2}v${size}`));
    ctx.fill(entry);
    ctx.stroke(entry);
  }
  ctx.restore();
  byId("marked").textContent = shown.length < inView.length ? `The ${shown.length} largest trades are marked; zoom in for more.` : "";
}

class TimeCharts {
  /** @param {Curves} curves */
  constructor(curves) {
    this.curves = curves;
    this.keys = [...document.querySelectorAll(".legend button")];
    this.symbol = 0;
    this.whole = { min: curves.bars[0], max: curves.bars[curves.bars.length - 1] };
    this.view = this.whole;
    /** @type {Record<string, () => Drawing>} */
    this.drawings = {
      growth: () => this.growth(),
      drawdown: () => this.drawdown(),
      sharpe: () => area(curves.sharpe),
      ic: () => area(curves.ic),
      dailyIC: () => ({ ...area(curves.dailyIC), series: [{ stroke: theme("--series-0"), width: 0.5 }] }),
      price: () => this.price(),
    };
    this.places = [...document.querySelectorAll(".chart")];
    this.sizes = this.measure();
    /** @type {uPlot[]} */
    this.charts = [];

    // On an even scale, one curve that grew many times over would flatten the rest.
    const values = curves.equity.flatMap((curve) => curve.values);
    if (values.some((v) => v !== null && v > 5) && !values.some((v) => v !== null && v <= 0)) toggle(byId("log"));
    this.listen();
    this.draw();
  }

  listen() {
    this.keys.forEach((key, i) => key.addEventListener("click", () => this.charts[0].setSeries(this.keys.length - i, { show: toggle(key) })));
    byId("log").addEventListener("click", () => {
      toggle(byId("log"));
      this.draw();
    });
    document.querySelectorAll("#symbols button").forEach((button, i, buttons) => {
      button.addEventListener("click", () => {
        for (const other of buttons) other.ariaPressed = String(other === button);
        this.symbol = i;
        this.draw();
      });
    });
    for (const button of document.querySelectorAll(".reset")) button.addEventListener("click", () => this.zoom(this.whole));
    new ResizeObserver(() => this.resize()).observe(byId("growth"));
    matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  draw() {
    for (const chart of this.charts) chart.destroy();
    this.charts = this.places.map((place, i) => this.plot(place.id, this.sizes[i], this.drawings[place.id]()));
    this.zoom(this.view);
    this.read(null);
  }

  measure() {
    return this.places.map((place) => ({ width: place.clientWidth, height: place.clientHeight }));
  }

  resize() {
    // On paper the canvases set the layout, so they keep the size that they had on screen.
    if (matchMedia("print").matches) return;
    this.sizes = this.measure();
    this.charts.forEach((chart, i) => chart.setSize(this.sizes[i]));
  }

  /** @param {View} view */
  zoom(view) {
    this.view = view;
    for (const chart of this.charts) chart.setScale("x", view);
    for (const button of document.querySelectorAll(".reset")) button.toggleAttribute("disabled", view === this.whole);
  }

  /**
   * Shows the values at a point, or at the end when the pointer is elsewhere.
   * @param {number | null | undefined} point
   */
  read(point) {
    const { times, equity, drawdown, sharpe, ic, dailyIC, prices } = this.curves;
    const at = point ?? times.length - 1;
    this.keys.forEach((key, i) => {
      /** @type {Element} */ (key.lastElementChild).textContent = multiple(equity[i].values[at]);
    });
    /** @type {(id: string, ...parts: (string | false)[]) => void} */
    const say = (id, ...parts) => document.getElementById(id)?.replaceChildren([times[at], ...parts.filter(Boolean)].join(" · "));
    const fall = drawdown[at] ?? null;
    say("pointer", fall !== null && `${equity[0].name} is ${fall === 0 ? "at" : `${fixed(100 * fall, 1)}% under`} its peak`);
    say("rolled", `Sharpe ${fixed(sharpe[at], 2)}`, ic.length > 0 && `IC ${fixed(ic[at], 3)}`, Number.isFinite(dailyIC[at]) && `that date’s ${fixed(dailyIC[at], 3)}`);
    say("quote", `close ${prices[this.symbol]?.close[at] ?? "–"}`);
  }

  /** @returns {Drawing} */
  growth() {
    /** @type {Drawing} */
    const drawing = {
      // Last first, so that the subject is drawn on top.
      series: this.keys.toReversed().map((key) => {
        const look = getComputedStyle(/** @type {Element} */ (key.firstElementChild));
        const dash = look.strokeDasharray.split(",").map((length) => parseFloat(length) * devicePixelRatio);
        return { show: key.ariaPressed === "true", stroke: look.stroke, width: parseFloat(look.strokeWidth), dash: dash.filter(Boolean) };
      }),
      values: this.curves.equity.toReversed().map((curve) => curve.values),
      axis: { values: (_chart, splits) => splits.map((v) => mark(v) + "×") },
    };
    return byId("log").ariaPressed === "true" ? logarithmic(drawing) : drawing;
  }

  /** @returns {Drawing} */
  drawdown() {
    return {
      ...area(this.curves.drawdown.map((v) => v && -v)),
      scale: { range: (_chart, min) => [Math.min(min * 1.05, -0.001), 0] },
      axis: { values: (_chart, splits) => splits.map((v) => mark(100 * v) + "%") },
    };
  }

  price() {
    const { close, trades } = this.curves.prices[this.symbol];
    return logarithmic({ series: [{ stroke: theme("--axis"), width: 1.2, spanGaps: true }], values: [close], over: (chart) => markTrades(chart, trades) });
  }

  /**
   * @param {string} id
   * @param {{width: number, height: number}} size
   * @param {Drawing} drawing
   */
  plot(id, size, { series, values, scale, axis, over }) {
    const look = { stroke: theme("--muted"), font: `12px ${theme("--sans")}`, grid: { stroke: theme("--rule"), width: 1 }, ticks: { show: false } };
    const time = id === "growth" && this.curves.drawdown.length > 0 ? { size: 6, values: () => [] } : { size: 28 };
    /** @type {uPlot.Options} */
    const options = {
      ...size,
      padding: [10, 12, 0, 0],
      legend: { show: false },
      scales: { x: { time: false }, y: scale ?? {} },
      series: [{}, ...series.map((s) => ({ ...s, points: { show: false } }))],
      axes: [
        { ...look, ...timeAxis(this.curves), ...time },
        { ...look, size: 52, space: size.height > 200 ? 36 : 24, values: (_chart, splits) => splits.map(mark), ...axis },
      ],
      cursor: { y: false, sync: { key: "time" }, drag: { setScale: false }, points: { size: 7 }, bind: { dblclick: () => null } },
      hooks: {
        draw: over ? [over] : [],
        setCursor: [(chart) => this.read(chart.cursor.idx)],
        setSelect: [(chart) => this.select(chart)],
      },
    };
    const chart = new uPlot(options, [this.curves.bars, ...values], byId(id));
    chart.over.addEventListener("dblclick", () => this.zoom(this.whole));
    this.followFingers(chart);
    return chart;
  }

  /**
   * Zooms to what was dragged over.
   * @param {uPlot} chart
   */
  select(chart) {
    const { left, width } = chart.select;
    const view = { min: chart.posToVal(left, "x"), max: chart.posToVal(left + width, "x") };
    for (const each of this.charts) each.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width > 4 && view.max - view.min >= 2) this.zoom(view);
  }

  /**
   * One finger is the pointer. Two hold on to the bars that they landed on, which zooms and pans.
   * @param {uPlot} chart
   */
  followFingers(chart) {
    /** @param {TouchEvent} event */
    const places = (event) => [...event.touches].map((touch) => touch.clientX - chart.over.getBoundingClientRect().left);
    /** @type {number[]} */
    let held = [];
    chart.over.addEventListener("touchstart", (event) => (held = places(event).map((x) => chart.posToVal(x, "x"))), { passive: true });
    /** @param {TouchEvent} event */
    const move = (event) => {
      const [a, b] = places(event);
      if (b === undefined) return chart.setCursor({ left: a, top: 0 });
      if (event.cancelable) event.preventDefault();
      const barsPerPixel = (held[1] - held[0]) / (b - a);
      if (!(barsPerPixel > 0)) return;
      const length = Math.max(barsPerPixel * chart.over.clientWidth, 2);
      if (length >= this.whole.max - this.whole.min) return this.zoom(this.whole);
      const min = Math.min(Math.max(held[0] - a * barsPerPixel, this.whole.min), this.whole.max - length);
      this.zoom({ min, max: min + length });
    };
    chart.over.addEventListener("touchmove", move, { passive: false });
  }
}

new TimeCharts(JSON.parse(byId("curves").textContent));
