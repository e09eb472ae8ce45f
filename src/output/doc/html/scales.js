// scales.js: from values to pixels, ticks and text. The ticks are those of ticks.c.

const UNITS = JSON.parse(document.getElementById("units").textContent);
const SLACK = 1e-9;

function scaleOf(axis, length, flipped) {
  const bend = axis.log ? (value) => Math.log(Math.max(value, axis.low / 1e3)) : (value) => value;
  const low = bend(axis.low);
  const span = bend(axis.high) - low;
  const turn = (share) => (Boolean(axis.reversed) === flipped ? share : 1 - share);
  const scale = (value) => turn((bend(value) - low) / span) * length;
  scale.invert = (pixel) => {
    const value = low + turn(pixel / length) * span;
    return axis.log ? Math.exp(value) : value;
  };
  return scale;
}

function unitFor(quantity, value) {
  const units = UNITS[quantity];
  return units.filter((unit) => Math.abs(value) * (1 + SLACK) >= unit.from).pop() ?? units[0];
}

function inUnit(value, unit, digits) {
  if (value === 0 && unit.suffix[0] !== " ") return "0";
  return Number((value / unit.size).toPrecision(digits)) + unit.suffix;
}

function dateText(seconds) {
  return new Date(clamp(seconds, 0, 1e11) * 1000).toISOString().slice(0, 19).replace("T", " ");
}

function valueText(quantity, value, digits = 4) {
  if (quantity === "date") return dateText(value);
  if (quantity === "index") return String(Math.round(value));
  if (quantity === "count" && Math.abs(value) >= 100) return Math.round(value).toLocaleString("en");
  return inUnit(value, unitFor(quantity, value || 1), digits);
}

function briefText(quantity, value) {
  const unit = unitFor(quantity, value);
  return inUnit(value, unit, quantity === "index" ? 10 : value / unit.size < 999 ? 3 : 4);
}

// A place on an axis, with as many digits as its present length calls for.
function placeText(axis, value) {
  if (axis.names) return axis.names[clamp(Math.round(value), 0, axis.names.length - 1)];
  const closeness = axis.log ? 1 : Math.abs(value) / (axis.high - axis.low);
  return valueText(axis.quantity, value, clamp(Math.ceil(Math.log10(closeness)) + 3, 4, 12));
}

function roundStep(step) {
  const power = 10 ** Math.floor(Math.log10(step));
  return power * [1, 2, 5, 10].find((multiple) => (0.8 * step) / power <= multiple);
}

function evenTicks({ quantity, low, high }, wanted) {
  const isDate = quantity === "date";
  const unit = unitFor(quantity, isDate ? high - low : Math.max(Math.abs(low), Math.abs(high)));
  let step = roundStep((high - low) / wanted / unit.size) * unit.size;
  if (isDate) step = Math.max(step, unit.size);
  if (["index", "count", "bytes"].includes(quantity)) step = Math.max(step, 1);
  const part = step >= 86400 ? [0, 10] : step >= 60 ? [5, 16] : [11, 19];
  const first = Math.ceil(low / step - SLACK);
  const ticks = [];
  for (let i = 0; i < 32 && first + i <= high / step + SLACK; i++) {
    const value = (first + i) * step;
    ticks.push({ value, label: isDate ? dateText(value).slice(...part) : inUnit(value, unit, 10) });
  }
  return ticks;
}

function powerTicks(axis, wanted) {
  const base = ["bytes", "index"].includes(axis.quantity) ? 2 : 10;
  const [low, high] = [axis.low, axis.high].map((end) => Math.log(end) / Math.log(base));
  const stride = Math.ceil((high - low) / wanted);
  const multiples = base === 10 && 3 * (high - low) <= wanted + 1 ? [1, 2, 5] : [1];
  const values = [];
  for (let power = Math.floor(low / stride) * stride; power <= high + SLACK; power += stride)
    values.push(...multiples.map((multiple) => multiple * base ** power));
  return values
    .filter((value) => value >= axis.low * (1 - SLACK) && value <= axis.high * (1 + SLACK))
    .map((value) => ({ value, label: briefText(axis.quantity, value) }));
}

function ticksOf(axis, wanted) {
  if (axis.hidden) return [];
  if (axis.names) return axis.names.map((label, value) => ({ value, label }));
  const powers = axis.log ? powerTicks(axis, Math.max(wanted, 2)) : [];
  return powers.length >= 2 ? powers : evenTicks(axis, Math.max(wanted, 2));
}
