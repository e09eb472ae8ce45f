// marks.js: the shapes of chart.h as SVG. A view has the scales x and y, a width and a height.

const CROWDED_DOTS = 200;
const CROWDED_AREAS = 2;
const CROWDED_LINES = 12;

// Far outside the plot, browsers lose precision.
const px = (value) => Math.round(clamp(value, -1e5, 1e5) * 10) / 10;

function pathOf(pieces, attributes = {}) {
  return svg("path", { d: pieces.join(""), ...attributes });
}

function box(x, y, x2, y2, least = 1) {
  const width = Math.max(Math.abs(x2 - x), least);
  const height = Math.max(Math.abs(y2 - y), least);
  const [left, top] = [(x + x2 - width) / 2, (y + y2 - height) / 2];
  return `M${px(left)} ${px(top)}H${px(left + width)}V${px(top + height)}H${px(left)}z`;
}

function boxes(mark, { x, y }) {
  return [pathOf(mark.data.map((d) => box(x(d.x), y(d.y), x(d.x2), y(d.y2))))];
}

function writings(mark, view, place) {
  return mark.data
    .filter((d) => d.label && view.x(d.x) >= -1 && view.x(d.x) <= view.width + 1)
    .map((d) => svg("text", place(view.x(d.x), d), d.label));
}

function shadeOf(cells, value) {
  const share = Math.log(value / cells.low) / Math.log(cells.high / cells.low);
  return clamp(Math.floor(share * cells.shades), 0, cells.shades - 1);
}

const opacityOf = (cells, shade) => 0.08 + 0.92 * (shade / (cells.shades - 1)) ** 1.5;

// The value at the edge before cell `index`, of `count` cells that are evenly wide on the screen.
function edgeOf(axis, from, to, count, index) {
  return axis.log ? from * (to / from) ** (index / count) : from + ((to - from) * index) / count;
}

const SHAPES = {
  line(mark, { x, y }) {
    const begins = (i) => i === 0 || mark.data[i - 1].y === null;
    const step = (d, i) => (d.y === null ? "" : `${begins(i) ? "M" : "L"}${px(x(d.x))} ${px(y(d.y))}`);
    return [pathOf(mark.data.map(step))];
  },

  area(mark, { x, y, height }) {
    const ground = px(clamp(y(0), 0, height));
    const apart = (left, right) => !left || !right || x(right.x) - x(left.x2) > 0.01;
    const step = (d, i) =>
      (apart(mark.data[i - 1], d) ? `M${px(x(d.x))} ${ground}` : "") +
      `V${px(y(d.y))}H${px(x(d.x2))}` +
      (apart(d, mark.data[i + 1]) ? `V${ground}` : "");
    return [pathOf(mark.data.map(step))];
  },

  columns: boxes,
  bars: boxes,

  dots: (mark, { x, y }) => [pathOf(mark.data.map((d) => `M${px(x(d.x))} ${px(y(d.y))}h0`))],

  segments: (mark, { x, y }) => [
    pathOf(mark.data.map((d) => `M${px(x(d.x))} ${px(y(d.y))}L${px(x(d.x2))} ${px(y(d.y2))}`)),
  ],

  // A wash over the full height, and a solid cap.
  bands: (mark, { x, height }) =>
    [height, -1].map((bottom) => pathOf(mark.data.map((d) => box(x(d.x), -4, x(d.x2), bottom, 3)))),

  rules(mark, view) {
    const place = (x) =>
      x < view.width * 0.7 ? { x: x + 5, y: 11 } : { x: x - 5, y: 11, "text-anchor": "end" };
    const lines = pathOf(mark.data.map((d) => `M${px(view.x(d.x))} 0V${view.height}`));
    return [lines, ...writings(mark, view, place)];
  },

  labels: (mark, view) =>
    writings(mark, view, (x, d) => ({ x, y: view.y(d.y) + 4, "text-anchor": "middle" })),

  tags: (mark, view) => writings(mark, view, (x, d) => ({ x: x + 5, y: view.y(d.y) + 4 })),

  // A path for each shade, in which equal neighbours are one box.
  cells({ cells, data: [area] }, view) {
    const paths = Array.from({ length: cells.shades }, () => []);
    const x = (column) => view.x(edgeOf(view.xAxis, area.x, area.x2, cells.columns, column));
    const y = (row) => view.y(edgeOf(view.yAxis, area.y, area.y2, cells.rows, row));
    const shades = cells.values.map((value) => (value > 0 ? shadeOf(cells, value) : -1));
    for (let row = 0; row < cells.rows; row++) {
      const at = (column) => shades[row * cells.columns + column];
      for (let from = 0, to = 1; from < cells.columns; from = to++) {
        while (to < cells.columns && at(to) === at(from)) to++;
        paths[at(from)]?.push(box(x(from), y(row), x(to), y(row + 1)));
      }
    }
    return paths.map((pieces, shade) => pathOf(pieces, { opacity: opacityOf(cells, shade) }));
  },
};

// Marks that would hide each other are drawn lighter.
function isCrowded({ shape, data }, marks) {
  if (shape === "dots") return data.length > CROWDED_DOTS;
  if (shape === "area") return marks.filter((mark) => mark.shape === shape).length > CROWDED_AREAS;
  return marks.length + data.filter((d) => d.y === null).length > CROWDED_LINES;
}

function drawMark(mark, marks, view) {
  const crowded = isCrowded(mark, marks);
  const group = svg("g", { class: `mark ${mark.shape} ink${mark.ink}${crowded ? " crowded" : ""}` });
  for (const node of SHAPES[mark.shape](mark, view)) group.append(node);
  return group;
}

function legendOf(marks) {
  const swatch = (mark, style = "") => html("i", { class: `swatch ${mark.shape} ink${mark.ink}`, style });
  const named = marks.filter((mark, i) => mark.name && marks.findIndex((m) => m.name === mark.name) === i);
  const entries = named.map((mark) => html("span", {}, swatch(mark), mark.name));
  for (const mark of marks.filter((each) => each.cells)) {
    const { quantity, low, high, shades } = mark.cells;
    const steps = Array.from({ length: shades }, (_, i) => swatch(mark, `opacity:${opacityOf(mark.cells, i)}`));
    const [from, to] = [briefText(quantity, low), briefText(quantity, high)];
    entries.push(html("span", { class: "ramp" }, `≤ ${from} `, ...steps, ` ${to}`));
  }
  return html("div", { class: "legend" }, ...entries);
}
