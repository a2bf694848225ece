// Makes the tables sortable and draws the charts against time. The rest of the page needs no script.
"use strict";

/**
 * What curves.go writes.
 * @typedef {object} Curves
 * @property {number[]} bars The place of each point among all the bars.
 * @property {string[]} times
 * @property {{name: string, values: (number | null)[]}[]} equity
 * @property {(number | null)[]} drawdown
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
 * Sorts figures from the highest and text from A, then the other way. Undefined figures come last.
 * @param {HTMLTableElement} table
 */
function makeSortable(table) {
  const heads = [...table.rows[0].cells];
  const body = table.tBodies[0];
  const alphabet = new Intl.Collator("en", { numeric: true });
  heads.forEach((head, column) => {
    head.addEventListener("click", () => {
      const rows = [...body.rows].map((row) => {
        const cell = row.cells[column];
        return { row, value: Number(cell.dataset.value), text: cell.textContent };
      });
      const figures = rows.some(({ value }) => !isNaN(value));
      const descending = head.ariaSort ? head.ariaSort === "ascending" : figures;
      const sign = descending ? -1 : 1;
      rows.sort((a, b) =>
        figures
          ? Number(isNaN(a.value)) - Number(isNaN(b.value)) || sign * (a.value - b.value)
          : sign * alphabet.compare(a.text, b.text),
      );
      for (const other of heads) other.ariaSort = null;
      head.ariaSort = descending ? "descending" : "ascending";
      for (const { row } of rows) body.append(row);
    });
  });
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
      turns = turns.filter((_, n) => n % every === 0);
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

/** The equity chart and the drawdown chart below it, which share their pointer and their zoom. */
class TimeCharts {
  /** @param {Curves} curves */
  constructor(curves) {
    this.curves = curves;
    this.keys = [...document.querySelectorAll(".legend button")];
    this.whole = { min: curves.bars[0], max: curves.bars[curves.bars.length - 1] };
    this.view = this.whole;
    /** @type {uPlot[]} */
    this.charts = [];
    this.sizes = this.measure();

    // On an even scale, one curve that grew many times over would flatten the rest.
    const values = curves.equity.flatMap((curve) => curve.values);
    if (values.some((v) => v !== null && v > 5) && !values.some((v) => v !== null && v <= 0)) toggle(byId("log"));

    this.keys.forEach((key, i) => key.addEventListener("click", () => this.charts[0].setSeries(this.keys.length - i, { show: toggle(key) })));
    byId("log").addEventListener("click", () => {
      toggle(byId("log"));
      this.draw();
    });
    byId("reset").addEventListener("click", () => this.zoom(this.whole));
    this.draw();
    new ResizeObserver(() => this.resize()).observe(byId("growth"));
    matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  draw() {
    for (const chart of this.charts) chart.destroy();
    this.charts = [this.growth(), this.drawdown()];
    this.zoom(this.view);
    this.read(null);
  }

  measure() {
    /** @param {HTMLElement} place */
    const size = (place) => ({ width: place.clientWidth, height: place.clientHeight });
    return { growth: size(byId("growth")), drawdown: size(byId("drawdown")) };
  }

  resize() {
    // On paper the canvases set the layout, so they keep the size that they had on screen.
    if (matchMedia("print").matches) return;
    this.sizes = this.measure();
    this.charts[0].setSize(this.sizes.growth);
    this.charts[1].setSize(this.sizes.drawdown);
  }

  /** @param {{min: number, max: number}} view */
  zoom(view) {
    this.view = view;
    for (const chart of this.charts) chart.setScale("x", view);
    byId("reset").toggleAttribute("disabled", view === this.whole);
  }

  /**
   * Shows the values at a point, or at the end when the pointer is elsewhere.
   * @param {number | null | undefined} point
   */
  read(point) {
    const { times, equity, drawdown } = this.curves;
    const at = point ?? times.length - 1;
    this.keys.forEach((key, i) => {
      /** @type {Element} */ (key.lastElementChild).textContent = multiple(equity[i].values[at]);
    });
    const fall = drawdown[at];
    const state = fall === 0 ? "at its peak" : `${(-100 * Number(fall)).toFixed(1)}% under its peak`;
    byId("pointer").textContent = times[at] + (fall === null ? "" : ` · ${equity[0].name} is ${state}`);
  }

  growth() {
    const log = byId("log").ariaPressed === "true";
    // Last first, so that the subject is drawn on top.
    const series = this.keys.toReversed().map((key) => {
      const look = getComputedStyle(/** @type {Element} */ (key.firstElementChild));
      const dash = look.strokeDasharray.split(",").map((length) => parseFloat(length) * devicePixelRatio);
      return { show: key.ariaPressed === "true", stroke: look.stroke, width: parseFloat(look.strokeWidth), dash: dash.filter(Boolean) };
    });
    const values = this.curves.equity.toReversed().map((curve) => curve.values.map((v) => (log && Number(v) <= 0 ? null : v)));
    /** @type {uPlot.Axis} */
    const axis = { values: (_chart, splits) => splits.map((v) => mark(v) + "×") };
    if (!log) return this.plot("growth", series, values, {}, axis);
    axis.splits = (_chart, _axis, min, max) => logSplits(min, max);
    axis.filter = (_chart, splits) => splits;
    return this.plot("growth", series, values, { distr: 3, range: (_chart, min, max) => logRange(min, max) }, axis);
  }

  drawdown() {
    const colour = theme("--series-0");
    return this.plot(
      "drawdown",
      [{ stroke: colour, width: 1, fill: `color-mix(in srgb, ${colour} 16%, transparent)` }],
      [this.curves.drawdown],
      { range: (_chart, min) => [Math.min(min * 1.05, -0.001), 0] },
      { space: 24, values: (_chart, splits) => splits.map((v) => mark(100 * v) + "%") },
    );
  }

  /**
   * @param {"growth" | "drawdown"} id
   * @param {uPlot.Series[]} series
   * @param {(number | null)[][]} values
   * @param {uPlot.Scale} scale
   * @param {uPlot.Axis} axis
   */
  plot(id, series, values, scale, axis) {
    const look = { stroke: theme("--muted"), font: `12px ${theme("--sans")}`, grid: { stroke: theme("--rule"), width: 1 }, ticks: { show: false } };
    const time = id === "growth" ? { size: 6, values: () => [] } : { size: 28 };
    /** @type {uPlot.Options} */
    const options = {
      ...this.sizes[id],
      padding: [10, 12, 0, 0],
      legend: { show: false },
      scales: { x: { time: false }, y: scale },
      series: [{}, ...series.map((s) => ({ ...s, points: { show: false } }))],
      axes: [
        { ...look, ...timeAxis(this.curves), ...time },
        { ...look, size: 50, ...axis },
      ],
      cursor: { y: false, sync: { key: "time" }, drag: { setScale: false }, points: { size: 7 }, bind: { dblclick: () => null } },
      hooks: {
        setCursor: [(chart) => this.read(chart.cursor.idx)],
        setSelect: [(chart) => this.select(chart)],
      },
    };
    const chart = new uPlot(options, [this.curves.bars, ...values], byId(id));
    chart.over.addEventListener("dblclick", () => this.zoom(this.whole));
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
}

document.querySelectorAll("table").forEach(makeSortable);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => (details.open = true)));
if (document.getElementById("curves")) new TimeCharts(JSON.parse(byId("curves").textContent));
