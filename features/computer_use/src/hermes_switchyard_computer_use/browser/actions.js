// Recheck a control and act on it. Controls are named by their place in the last look, never by a selector.

const PICKERS = new Set(["date", "time", "datetime-local", "month", "week", "range", "color"]);
const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.05, 0.1]];

function within(node, ancestor) {
  while (node && node !== ancestor) node = parentOf(node);
  return Boolean(node);
}

/** Everything the choice of this control rested on. */
function sealOf({ element, role, around, dialog }) {
  if (role === "region") return "";
  const markup = ["aria-label", "href", "type", "formaction"].map((name) => element.getAttribute(name));
  const form = element.form && attribute(element.form, "action");
  const texts = [element, around, dialog].map((node) => node?.textContent.slice(0, 2000));
  return [location.href, element.checked, element.value, form, ...markup, ...texts].join("\0");
}

/** Whether a click there would reach this control, and neither an overlay nor another control inside it. */
function reaches({ element, target }, { x, y }) {
  let hit = document.elementFromPoint(x, y);
  for (let deeper; (deeper = hit?.shadowRoot?.elementFromPoint(x, y)) && deeper !== hit; ) hit = deeper;
  if (hit?.shadowRoot && within(target, hit) && target.querySelector("slot")) return true; // slotted text
  while (hit && hit !== target && hit.control !== element && !listedNodes.has(hit)) hit = parentOf(hit);
  return hit === target || hit === element || hit?.control === element;
}

function pointOn(control) {
  for (const box of control.target.getClientRects()) {
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    for (const [across, down] of SPOTS) {
      const point = { x: box.left + box.width * across, y: top + (bottom - top) * down };
      if (reaches(control, point)) return point;
    }
  }
  return null;
}

/** Whether the control is there with the pointer on it. If not, answers after a few frames. */
async function staysUnder(ref, point) {
  if (reaches(listed[ref], point) && document.elementFromPoint(point.x, point.y).matches(":hover")) return true;
  for (let frames = 0; frames < 3; frames++) await frame();
  return false;
}

/** Where to click, or nothing if the control has changed, gone or been covered since the look. */
function aim(ref, holdsWrites) {
  const control = listed[ref];
  if (!control?.element.isConnected || control.seal !== sealOf(control) || isOutOfUse(control.element)) return null;
  const { element, target, role } = control;
  let point = role === "region" || role === "option of" ? { x: 0, y: 0 } : pointOn(control);
  if (!point) {
    target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    point = pointOn(control);
  }
  if (!point) return null;
  beginAction(element, holdsWrites);
  const aimed = target ?? element;
  const box = aimed.getBoundingClientRect();
  return { ...point, left: point.x - box.left - aimed.clientLeft, top: point.y - box.top - aimed.clientTop };
}

function announce(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

function select(ref) {
  const option = listed[ref].element;
  const list = option.closest("select");
  option.selected = !(list.multiple && option.selected);
  announce(list);
}

/** Dates, sliders and colours take a value, not keystrokes. False for any other field. */
function setPicker(ref, value) {
  const { element } = listed[ref];
  if (!PICKERS.has(element.type)) return false;
  // Through the prototype, because React ignores a value that is set on the element.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(element, value);
  announce(element);
  return true;
}

function focus(ref, selectAll) {
  const { element } = listed[ref];
  element.focus();
  if (selectAll) element.select ? element.select() : getSelection().selectAllChildren(element);
  return element.getRootNode().activeElement === element;
}

function scroll(ref, direction) {
  const { element } = listed[ref];
  // The text that is sent covers more than a screen, so the page itself moves by more.
  const screens = element === document.scrollingElement ? 1.5 : 0.9;
  element.scrollBy({ top: direction * screens * element.clientHeight, behavior: "instant" });
}

const targetOf = (ref) => listed[ref].target;

Object.defineProperty(window, Symbol.for("switchyard"), {
  value: Object.freeze({
    look, settle, seeOut, nextChange, aim, staysUnder, targetOf, select, setPicker, focus, scroll,
  }),
});
