// The part of a field that is in sight, as a cell for each pixel or more. A cell shows the worst of its pairs.
import { ANY } from "./blame.js";
import { colourOf, scalesOf } from "./colours.js";
import { data, sweepOf } from "./data.js";
import { arrange, badness, blockAt } from "./field.js";

/**
 * @typedef {import("./field.js").Field} Field
 *
 * @typedef {object} Frame Which pairs are in sight, and in which cells.
 * @property {import("./field.js").Arrangement} arrangement
 * @property {boolean} shift
 * @property {number} x
 * @property {number} y
 * @property {number} span
 * @property {number} step Members to a side of a cell.
 * @property {number} side Cells.
 *
 * @typedef {object} Raster For each cell, the pair that shows.
 * @property {Frame} frame
 * @property {Float32Array} values
 * @property {Uint16Array} from
 * @property {Uint16Array} to
 * @property {Float32Array} worst Its badness; -Infinity where the page holds no value of that cell.
 */

/**
 * Close up, a pair that the page does not hold is dimmed, so that its colour is not taken for its value.
 * @param {number} colour
 */
const dimmed = (colour) => (colour >> 1) & 0x7f7f7f;

/**
 * @param {Field} field @param {number} pixels
 * @param {{order: string, columns: string, x: number, y: number, span: number}} sight
 * @returns {Frame}
 */
function frameFor(field, pixels, { order, columns, x, y, span: wanted }) {
  const span = wanted || field.members;
  let step = Math.ceil(span / pixels);
  // Cells a little finer than the blocks would only add a pattern of their own.
  if (4 * step > field.block) step = Math.ceil(step / field.block) * field.block;
  const arrangement = arrange(sweepOf[field.map], order);
  return { arrangement, shift: columns === "shift", x, y, span, step, side: Math.ceil(span / step) };
}

/** A pair's column among all. @param {Frame} frame @param {number} from @param {number} to */
export function columnOf({ arrangement: { positions }, shift }, from, to) {
  return shift ? (positions[to] - positions[from] + positions.length) % positions.length : positions[to];
}

/** A pair's cell, or -1 if it is out of sight. @param {Frame} frame @param {number} from @param {number} to */
function cellOf(frame, from, to) {
  const row = frame.arrangement.positions[from] - frame.y;
  const column = columnOf(frame, from, to) - frame.x;
  if (row < 0 || column < 0 || row >= frame.span || column >= frame.span) return -1;
  return Math.floor(row / frame.step) * frame.side + Math.floor(column / frame.step);
}

/** @param {Frame} frame @param {number} stride @param {(cell: number, from: number, to: number) => void} visit */
function eachInSight({ arrangement: { members }, shift, x, y, span, step, side }, stride, visit) {
  for (let row = 0; row < span; row += stride) {
    const first = Math.floor(row / step) * side;
    for (let column = 0; column < span; column += stride) {
      const position = (x + column + (shift ? y + row : 0)) % members.length;
      visit(first + Math.floor(column / step), members[y + row], members[position]);
    }
  }
}

/** @param {Field} field @param {number} pixels @param {Parameters<typeof frameFor>[2]} sight @returns {Raster} */
export function rasterize(field, pixels, sight) {
  const frame = frameFor(field, pixels, sight);
  const cells = frame.side ** 2;
  const worst = new Float32Array(cells).fill(-Infinity);
  const raster = {
    frame,
    values: new Float32Array(cells),
    from: new Uint16Array(cells),
    to: new Uint16Array(cells),
    worst,
  };
  const highs = field.summary.paths.map((path) => path?.scale[1] ?? 1);
  const { values, pairs, hosts, members } = field;

  /** @param {number} cell @param {number} from @param {number} to @param {number} value */
  const put = (cell, from, to, value) => {
    raster.values[cell] = value;
    raster.from[cell] = from;
    raster.to[cell] = to;
  };
  /** @type {typeof put} */
  const offer = (cell, from, to, value) => {
    const bad = badness(field.measure, value, highs[hosts[from] === hosts[to] ? 1 : 0]);
    if (bad <= worst[cell]) return;
    worst[cell] = bad;
    put(cell, from, to, value);
  };

  // A pair that the page does not hold takes the best of its block, so that no innocent pair looks bad.
  eachInSight(frame, frame.step, (cell, from, to) => {
    const diagonal = from === to && frame.step === 1;
    put(cell, from, to, field.block === 1 || diagonal ? NaN : values[blockAt(field, from, to) + 1]);
  });
  if (field.block === 1) eachInSight(frame, 1, (cell, from, to) => offer(cell, from, to, values[from * members + to]));
  for (let at = 0; field.block > 1 && at < values.length; at += 3) {
    const cell = cellOf(frame, pairs[2 * at + 4], pairs[2 * at + 5]);
    if (cell >= 0) offer(cell, pairs[2 * at + 4], pairs[2 * at + 5], values[at]);
  }
  return raster;
}

/** @param {HTMLCanvasElement} canvas @param {number} side @param {(pixels: DataView) => void} draw */
function repaint(canvas, side, draw) {
  canvas.width = canvas.height = side;
  const image = new ImageData(side, side);
  draw(new DataView(image.data.buffer));
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/**
 * Pairs without a value stay clear, and show the hatching behind.
 * @param {HTMLCanvasElement} canvas @param {Field} field @param {Raster} raster
 */
export function paintCells(canvas, field, { frame, values, from, to, worst }) {
  const scales = scalesOf(field.map, field.measure);
  repaint(canvas, frame.side, (pixels) => {
    for (let cell = 0; cell < values.length; cell++) {
      const gap = Number.isNaN(values[cell]);
      if (gap && from[cell] !== to[cell]) continue;
      const inside = field.hosts[from[cell]] === field.hosts[to[cell]] && field.summary.paths[1];
      const path = inside ? 1 : 0;
      const colour = gap ? data.colours.diagonal : colourOf(field.measure, path, scales[path], values[cell]);
      const standIn = !gap && frame.step < field.block && worst[cell] === -Infinity;
      pixels.setUint32(4 * cell, ((standIn ? dimmed(colour) : colour) << 8) | 255);
    }
  });
}

/**
 * Dims all but the marked pairs.
 * @param {HTMLCanvasElement} canvas @param {Frame} frame @param {[number, number][]} marks
 */
export function paintVeil(canvas, frame, marks) {
  const everything = !marks.length || marks.some(([from, to]) => from === ANY && to === ANY);
  repaint(canvas, everything ? 1 : frame.side, (pixels) => {
    if (everything) return;
    new Uint8Array(pixels.buffer).fill(255);
    /** @param {number} from @param {number} to */
    const light = (from, to) => {
      const cell = cellOf(frame, from, to);
      if (cell >= 0) pixels.setUint32(4 * cell, 0);
    };
    for (const [from, to] of marks) {
      if (from !== ANY && to !== ANY) light(from, to);
      else for (const other of frame.arrangement.members) light(from === ANY ? other : from, to === ANY ? other : to);
    }
  });
}
