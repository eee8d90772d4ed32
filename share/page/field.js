// One measure of one map: a value for each pair or, where that would be too much, for each block of pairs.
import { CODES, data, decode, sweepOf, switchName } from "./data.js";
import { byId } from "./dom.js";
import { naturalOrder } from "./format.js";

/**
 * @typedef {import("./data.js").Measure} Measure
 * @typedef {import("./data.js").Sweep} Sweep
 *
 * @typedef {object} Field
 * @property {number} map
 * @property {Measure} measure
 * @property {import("./data.js").Summary} summary
 * @property {number} members
 * @property {Uint32Array} hosts For each member.
 * @property {number} block Members to a side of a block; 1 where every pair is here.
 * @property {Float32Array} values [from][to] or, in blocks, three a block: its worst, its best, and `pairs`.
 * @property {Uint16Array} pairs The same memory: the fifth and sixth of a block's six are its worst pair.
 *
 * @typedef {{members: number[], positions: Uint32Array}} Arrangement From position to member, and back.
 */

/** @template T @param {Map<string, T>} cache @param {string} key @param {() => T} make */
function cached(cache, key, make) {
  if (!cache.has(key)) cache.set(key, make());
  return /** @type {T} */ (cache.get(key));
}

/** @type {Map<string, Field>} */
const loadedFields = new Map();

/** The map must have that measure. @param {number} map @param {Measure} measure */
export function loadField(map, measure) {
  return cached(loadedFields, `${measure}-${map}`, () => {
    const element = byId(`${measure}-${map}`);
    const buffer = decode(element.textContent ?? "");
    const hosts = Uint32Array.from(sweepOf[map].members, (endpoint) => data.endpoints[endpoint].host);
    const summary = /** @type {Field["summary"]} */ (data.maps[map].fields[measure]);
    const block = Number(element.dataset.block);
    const [values, pairs] = [new Float32Array(buffer), new Uint16Array(buffer)];
    return { map, measure, summary, members: hosts.length, hosts, block, values, pairs };
  });
}

/** Where a pair's block begins in `values`. @param {Field} field @param {number} from @param {number} to */
export const blockAt = ({ block, members }, from, to) =>
  3 * (Math.floor(from / block) * Math.ceil(members / block) + Math.floor(to / block));

/** Undefined if the page does not hold that pair. @param {Field} field @param {number} from @param {number} to */
export function exactValue(field, from, to) {
  if (field.block === 1) return field.values[from * field.members + to];
  const at = blockAt(field, from, to);
  return field.pairs[2 * at + 4] === from && field.pairs[2 * at + 5] === to ? field.values[at] : undefined;
}

/**
 * Of two pairs that share a pixel, the higher shows. The same rule as in report/view/field.h.
 * @param {Measure} measure @param {number} value @param {number} high The top of its colour scale.
 */
export function badness(measure, value, high) {
  if (Number.isNaN(value)) return -Infinity;
  if (value < CODES.recovered) return -value * 1e30;
  if (measure === "change") return value >= 0 && value < 0.9 ? 3 - value : Math.min(Math.abs(value - 1), 2);
  return (measure === "spread" || measure === "latency" ? value : -value) / high;
}

/** Two values a member: as sender, and as receiver. @param {Sweep} sweep */
export const mediansOf = (sweep) => new Float32Array(decode(sweep.medians));

/** @type {Map<string, Arrangement>} */
const arrangements = new Map();

/** @param {Sweep} sweep @param {string} order "rank", "name" or "switch" */
export function arrange(sweep, order) {
  return cached(arrangements, `${order}-${sweep.lead}`, () => {
    const endpoints = sweep.members.map((endpoint) => data.endpoints[endpoint]);
    const members = [...endpoints.keys()];
    if (order === "name") members.sort((a, b) => naturalOrder(endpoints[a].name, endpoints[b].name));
    if (order === "switch") {
      const leaves = endpoints.map(switchName);
      members.sort((a, b) => Number(!leaves[a]) - Number(!leaves[b]) || naturalOrder(leaves[a], leaves[b]));
    }
    const positions = new Uint32Array(members.length);
    members.forEach((member, position) => (positions[member] = position));
    return { members, positions };
  });
}
