// The large heatmap of the map in view.
import { findings, marksIn } from "./blame.js";
import { heatmapControls } from "./controls.js";
import { sweepOf } from "./data.js";
import { decorate, fill, html, remark, svg } from "./dom.js";
import { loadField } from "./field.js";
import { MEASURE_TITLES, mapTitle } from "./format.js";
import { heatmapLegend } from "./legend.js";
import { frameAround, gutterFor, outlierNear, overlayFor, plotOf } from "./overlay.js";
import { describePair, listenToPointer, zoom } from "./pointer.js";
import { paintCells, paintVeil, rasterize } from "./raster.js";
import { WHOLE, clamp, setView, view, watch } from "./view.js";

/** Room for a frame around the last row and column. */
const EDGE = 4;

/** @param {import("./field.js").Field} field @param {import("./raster.js").Frame} frame */
function howToRead(field, frame) {
  return [
    frame.shift
      ? "Rows send; a column is how many places further on the receiver stands."
      : "Rows send, columns receive.",
    frame.step > 1 && "Each pixel shows the worst of its pairs, and lone bad pairs are enlarged.",
    field.block > 1 &&
      `The CSV export has every pair; this page, to stay small, only the worst of each ${field.block}×${field.block}.`,
    frame.step < field.block && "The others are dimmed.",
    field.measure === "spread" && "Spread is a pair's best window less its worst.",
    field.measure === "expected" &&
      !sweepOf[field.map].routed &&
      "Without routes, contention between switches is not foreseen.",
  ]
    .filter(Boolean)
    .join(" ");
}

function zoomButtons() {
  const whole = html("button", { id: "zoom-all", click: () => setView(WHOLE) }, "All");
  const out = html("button", { id: "zoom-out", "aria-label": "Zoom out", click: () => zoom(0.5) }, "−");
  watch(["span"], () => (whole.disabled = out.disabled = !view.span));
  return html(
    "div",
    { class: "zoom", title: "Or double-click, or hold Ctrl and scroll. Drag to pan." },
    html("button", { id: "zoom-in", "aria-label": "Zoom in", click: () => zoom(2) }, "+"),
    out,
    whole,
  );
}

/** Adds it to `parent`, where it can measure its width. @param {HTMLElement} parent */
export function showHeatmap(parent) {
  const [cells, veil] = [html("canvas", { class: "hatched" }), html("canvas", { class: "veil" })];
  const surface = html("div", { id: "cells", tabindex: 0, role: "img", "aria-label": "Heatmap" }, cells, veil);
  const [overlay, cursor, tooltip] = [svg("svg"), svg("g"), html("div", { id: "tooltip", hidden: true })];
  const stage = html("div", { class: "stage" }, surface, overlay, tooltip);
  const [title, caption] = [html("h2"), remark("")];
  parent.append(
    html(
      "section",
      { id: "heatmap", class: "card" },
      html("div", { class: "heading" }, title, zoomButtons()),
      heatmapControls(),
      stage,
      caption,
      heatmapLegend(),
    ),
  );
  /** @type {{raster: import("./raster.js").Raster, plot: import("./overlay.js").Plot, width: number}} */
  let drawn;

  /** @type {Parameters<typeof listenToPointer>[1]} */
  function point(place) {
    tooltip.hidden = !place;
    if (!place) return void fill(cursor);
    const { raster, plot, width } = drawn;
    const [column, row] = place.map((fraction) =>
      clamp(Math.floor(fraction * raster.frame.side), 0, raster.frame.side - 1),
    );
    const [from, to] =
      outlierNear(plot, place) ?? [raster.from, raster.to].map((members) => members[row * raster.frame.side + column]);
    fill(cursor, frameAround(plot, [from, to], "cursor"));
    fill(tooltip, describePair(from, to));
    const [x, y] = place.map((fraction) => width - EDGE - (1 - fraction) * plot.size);
    tooltip.style.left = `${clamp(x - tooltip.offsetWidth / 2, 0, width - tooltip.offsetWidth)}px`;
    tooltip.style.top = `${place[1] > 0.4 ? y - tooltip.offsetHeight - 20 : y + 24}px`;
  }

  function draw() {
    const width = stage.clientWidth || 640;
    const gutter = gutterFor(view.map, width);
    const size = width - gutter - EDGE;
    const field = loadField(view.map, view.measure);
    const raster = rasterize(field, size, view);
    drawn = { raster, plot: plotOf(view.map, raster.frame, size), width };
    paintCells(cells, field, raster);
    paintVeil(veil, raster.frame, view.finding ? marksIn(findings[view.finding - 1], view.map) : []);
    // In fractions of the stage, so that it all scales to a printed page.
    const [before, after] = [gutter, EDGE].map((pixels) => `${(100 * pixels) / width}%`);
    decorate(surface, { style: `inset: ${before} ${after} ${after} ${before}`, class: view.span > 0 && "zoomed" });
    fill(
      decorate(overlay, { viewBox: `${-gutter} ${-gutter} ${width} ${width}` }),
      overlayFor(drawn.plot, raster.values, gutter),
      cursor,
    );
    fill(title, MEASURE_TITLES[view.measure], html("small", {}, mapTitle(view.map)));
    fill(caption, howToRead(field, raster.frame));
    point(undefined);
  }

  watch(["map", "measure", "order", "columns", "x", "y", "span", "finding", "find", "low", "high"], draw);
  new ResizeObserver(() => stage.clientWidth !== drawn.width && draw()).observe(stage);
  listenToPointer(surface, point);
}
