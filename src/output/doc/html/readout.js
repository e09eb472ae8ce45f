// readout.js: what a chart holds at a point, as lines of { text, mark } under a heading.

const REACH = 12; // pixels

function distanceToSegment(x, y, x1, y1, x2, y2) {
  const along = ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / ((x2 - x1) ** 2 + (y2 - y1) ** 2);
  const share = clamp(along || 0, 0, 1);
  return Math.hypot(x1 + share * (x2 - x1) - x, y1 + share * (y2 - y1) - y);
}

const titled = (axis, text) => (axis.title ? `${axis.title}: ${text}` : text);

function rangeText(axis, from, to) {
  const isIndex = axis.quantity === "index";
  const ends = isIndex ? [Math.ceil(from), Math.max(Math.ceil(from), Math.ceil(to) - 1)] : [from, to];
  const [first, last] = axis.names ? [(from + to) / 2, (from + to) / 2] : ends;
  const texts = new Set([placeText(axis, first), placeText(axis, last)]);
  return [...texts].join(" to ");
}

// The nearest dot, segment or labelled line.
function readPoint(marks, view, atX, atY) {
  let best = { distance: REACH };
  for (const mark of marks.filter((each) => ["dots", "segments", "line"].includes(each.shape))) {
    mark.data.forEach((d, i) => {
      if (mark.shape === "line" && (!d.label || d.y === null)) return;
      const next = mark.shape === "line" && mark.data[i + 1]?.y != null ? mark.data[i + 1] : d;
      const [x2, y2] = mark.shape === "segments" ? [d.x2, d.y2] : [next.x, next.y];
      const gap = distanceToSegment(atX, atY, view.x(d.x), view.y(d.y), view.x(x2), view.y(y2));
      const distance = mark.shape === "dots" ? gap - REACH / 2 : gap;
      if (distance < best.distance) best = { distance, mark, d, x2, y2 };
    });
  }
  const { mark, d, x2, y2 } = best;
  if (!mark) return [];
  if (d.label) return [{ text: d.label, mark }];
  const along = (axis, from, to) =>
    titled(axis, from === to ? placeText(axis, from) : rangeText(axis, from, to));
  const lines = [{ text: along(view.xAxis, d.x, x2) }, { text: along(view.yAxis, d.y, y2) }];
  return mark.name ? [{ text: mark.name, mark }, ...lines] : lines;
}

function readCell(mark, view, atX, atY) {
  const { cells, data: [area] } = mark;
  const index = (scale, from, to, count, at) =>
    Math.floor((count * (at - scale(from))) / (scale(to) - scale(from)));
  const column = index(view.x, area.x, area.x2, cells.columns, atX);
  const row = index(view.y, area.y, area.y2, cells.rows, atY);
  if (column < 0 || column >= cells.columns || row < 0 || row >= cells.rows) return [];
  const along = (axis, from, to, count, i) =>
    titled(axis, rangeText(axis, edgeOf(axis, from, to, count, i), edgeOf(axis, from, to, count, i + 1)));
  return [
    { text: valueText(cells.quantity, cells.values[row * cells.columns + column]), mark },
    { text: along(view.yAxis, area.y, area.y2, cells.rows, row) },
    { text: along(view.xAxis, area.x, area.x2, cells.columns, column) },
  ];
}

// Every series where the point is along the x axis, or along the y axis for lying bars.
function readAcross(marks, view, atX, atY) {
  const lying = marks.some((mark) => mark.shape === "bars");
  const [axis, other, scale, at] = lying
    ? [view.yAxis, view.xAxis, view.y, atY]
    : [view.xAxis, view.yAxis, view.x, atX];
  const place = scale.invert(at);
  const ends = (d) => (lying ? [d.y, d.y2] : [d.x, d.x2]);
  const covers = (d, slack) => {
    const [from, to] = ends(d);
    if (axis.names) return Math.round((from + to) / 2) === Math.round(place);
    return at >= Math.min(scale(from), scale(to)) - slack && at <= Math.max(scale(from), scale(to)) + slack;
  };
  const size = (d) => (lying ? d.x2 - d.x : d.y2 - d.y);
  const bestOf = (data, score) => data.reduce((a, b) => (score(b) > score(a) ? b : a), data[0]);
  let heading = placeText(axis, place);
  const lines = [];
  const add = (mark, d, value) => {
    const text = valueText(other.quantity, value);
    lines.push({ mark, text: d?.label ?? (mark.name ? `${mark.name}: ${text}` : text) });
  };
  for (const mark of marks) {
    const under = (slack) => mark.data.filter((d) => covers(d, slack));
    if (mark.shape === "area") {
      const d = bestOf(under(0.5), (each) => each.y);
      add(mark, d, d?.y ?? 0);
    } else if (mark.shape === "line" && marks.length <= CROWDED_LINES) {
      const points = mark.data.filter((d) => d.y !== null && !d.label);
      const d = bestOf(points, (each) => -Math.abs(scale(each.x) - at));
      if (d && Math.abs(scale(d.x) - at) <= REACH) add(mark, d, d.y);
    } else if (mark.shape === "bars" || mark.shape === "columns") {
      const d = under(0)[0] ?? under(1)[0];
      if (!d) continue;
      heading = rangeText(axis, ...ends(d));
      add(mark, d, size(d));
    } else if (mark.shape === "bands") {
      const d = under(2)[0];
      if (d?.label) add(mark, d, 0);
    }
  }
  return lines.length ? [{ text: axis.names ? heading : titled(axis, heading) }, ...lines] : [];
}

function readChart(marks, view, atX, atY) {
  const heatmap = marks.find((mark) => mark.cells);
  if (heatmap) return readCell(heatmap, view, atX, atY);
  const point = readPoint(marks, view, atX, atY);
  return point.length ? point : readAcross(marks, view, atX, atY);
}
