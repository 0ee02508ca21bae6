// Saves a drawing as an SVG file that needs no style sheet.
import type { Size } from "../../parts/size";

const SVG = "http://www.w3.org/2000/svg";
const SHAPE_STYLES = ["fill", "stroke", "stroke-width", "stroke-dasharray"];
const TEXT_STYLES = ["fill", "font-family", "font-size", "font-weight", "text-anchor"];
const NOT_IN_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function create(name: string, attributes: Record<string, string | number> = {}): Element {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, `${value}`);
  return element;
}

function styledCopy(drawing: Element): Element {
  const copy = drawing.cloneNode(true) as Element;
  const originals = drawing.querySelectorAll("path, rect, text");
  for (const [index, element] of copy.querySelectorAll("path, rect, text").entries()) {
    const style = getComputedStyle(originals[index] as Element);
    for (const name of element.matches("text") ? TEXT_STYLES : SHAPE_STYLES)
      element.setAttribute(name, style.getPropertyValue(name));
  }
  return copy;
}

/** `names` are those of the nodes, which their labels may have cut short. */
export function saveDrawing(drawing: Element, { width, height }: Size, names: string[]): void {
  const copy = styledCopy(drawing);
  for (const [index, node] of copy.querySelectorAll(".node").entries())
    node.appendChild(create("title")).append(names[index] ?? "");
  const svg = create("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  const fill = getComputedStyle(document.body).backgroundColor;
  svg.append(create("rect", { width, height, fill }), copy);

  const text = new XMLSerializer().serializeToString(svg).replace(NOT_IN_XML, "\ufffd");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  link.download = "call-graph.svg";
  link.click();
  URL.revokeObjectURL(link.href);
}
