// One walk over the rendered page gives its text and its controls.

const MAX_ELEMENTS = 300000;
const SKIPPED = new Set(["script", "style", "noscript", "template", "head", "iframe", "datalist", "title"]);

let listed = []; // the last look's controls, by ref
let listedNodes = new Set();

function region(element, name) {
  const hidden = element.scrollHeight - element.clientHeight;
  if (hidden < 8) return [];
  const top = Math.round(element.scrollTop);
  const state = top <= 0 ? "at the top" : top >= hidden - 2 ? "at the bottom" : `${top} px down`;
  return [{ element, role: "region", name, state }];
}

/** Collects the rendered text in `pieces` and the controls in `found`. */
function walkPage() {
  const pieces = [];
  const found = [];
  const passages = [newPassage()];
  const formStarts = new Map();
  const page = { pieces, found, passages, formStarts, elements: 0, firstInView: -1 };
  let lastText = "";

  function visitChildren(element, scope) {
    if (element.shadowRoot) observe(element.shadowRoot);
    const assigned = element.localName === "slot" ? element.assignedNodes() : [];
    for (const node of assigned) visit(node, scope);
    if (assigned.length) return;
    const closed = element.localName === "details" && !element.open;
    for (let node = (element.shadowRoot ?? element).firstChild; node; node = node.nextSibling) {
      if (!closed || node.localName === "summary") visit(node, scope);
    }
  }

  function visit(node, scope) {
    if (node.nodeType === Node.TEXT_NODE && scope.visible) {
      pieces.push(node.data.replace(/\s+/g, " "));
      if (node.data.trim()) lastText = node.data;
      if (!scope.inControl) write(scope.passage, pieces.at(-1));
    }
    if (node.nodeType !== Node.ELEMENT_NODE || SKIPPED.has(node.localName)) return;
    if (++page.elements > MAX_ELEMENTS) return;
    const style = getComputedStyle(node);
    const { display } = style;
    const role = roleOf(node);
    if (display === "none" && role !== "checkbox" && role !== "radio") return;
    const block = !/^(inline|contents|none)/.test(display);
    const overflow = block && node !== document.body ? style.overflowY : "visible";
    const clip = scope.clip && style.position !== "fixed" ? scope.clip : null;
    const passage = block ? passageOf(node, style, scope.passage, passages) : scope.passage;
    const inner = {
      passage,
      visible: display !== "none" && style.visibility === "visible",
      pointer: style.cursor === "pointer",
      inControl: scope.inControl || role === "link" || role === "button",
      inert: scope.inert || node.inert || node.ariaDisabled === "true",
      dialog: block && node.matches(DIALOGS) ? node : scope.dialog,
      clip: overflow === "visible" ? clip : node.getBoundingClientRect(),
    };
    if (overflow !== "visible" && !inner.clip.height) return;
    if (block || node.localName === "br") pieces.push(display === "table-cell" ? " " : "\n");
    if (block || node.localName === "br") endLine(passage, display);
    if (node.localName === "form") formStarts.set(node, { passage, line: lineOf(passage) });
    if (block && page.firstInView < 0 && startsInView(node, style)) page.firstInView = pieces.length;

    const [firstPiece, firstControl, before] = [pieces.length, found.length, lastText];
    // What can be typed is not page text, or typing would meet the caller's condition.
    if (role !== "textbox" && role !== "select") visitChildren(node, inner);
    else if (inner.visible && showsFixedText(node)) {
      pieces.push(` ${node.value} `);
      write(passage, pieces.at(-1));
    }
    const invites = listening.has(node) || node.onclick || (inner.pointer && !scope.pointer);
    const reacts = invites && !role && !scope.inControl;
    const scrolls = overflow === "auto" || overflow === "scroll" || node.localName === "textarea";
    const content = role || reacts || scrolls ? tidy(pieces.slice(firstPiece, firstPiece + 200).join("")) : "";
    if (!inner.inert && (role || (reacts && isPressable(node, content, found.slice(firstControl, firstControl + 5))))) {
      const control = { element: node, role: role || "clickable", content, before, dialog: inner.dialog };
      Object.assign(control, { passage, line: lineOf(passage) });
      addControl(found, control, inner.visible, clip);
    }
    if (scrolls && inner.visible) found.push(...region(node, givenName(node) || tidy(content, 60)));
    if (role || display === "table") lastText = "";
    if (block) endLine(passage, display);
    if (block) pieces.push(display === "table-cell" ? " " : "\n");
    else if (role === "button") pieces.push(" ");
  }

  if (document.body) visit(document.body, { visible: true, clip: null, passage: passages[0] });
  return page;
}

const showsFixedText = (field) => (field.readOnly || field.disabled) && field.type !== "password";

function startsInView(element, style) {
  const { top, height } = element.getBoundingClientRect();
  return scrollY === 0 || (top > -200 && top < innerHeight && height > 0 && !/fixed|sticky/.test(style.position));
}

/** An element with a listener is a control, unless it only listens on behalf of the controls inside it. */
function isPressable(element, content, inside) {
  if (element === document.body || element.control || element.closest("label")?.control) return false;
  if (!inside.length) return true;
  const ofControls = inside.reduce((sum, control) => sum + control.name.length + 1, 0);
  const holdsForm = inside.some((control) => "form" in control.element);
  return inside.length < 5 && content.length < 200 && content.length > ofControls && !holdsForm;
}

function addControl(found, control, visible, clip) {
  const { element } = control;
  if (isOutOfUse(element)) return;
  control.target = element;
  let box = element.getBoundingClientRect();
  if (element.labels?.length && /checkbox|radio/.test(control.role) && (!visible || box.width < 4 || box.right < 0)) {
    control.target = element.labels[0]; // a styled box, drawn by its label
    box = control.target.getBoundingClientRect();
  } else if (!visible) return;
  else if (!box.height && element.firstElementChild) {
    control.target = element.firstElementChild; // a link around floated or positioned content has no box of its own
    box = control.target.getBoundingClientRect();
  }
  if (box.width < 2 || box.height < 2 || box.right + scrollX < 0) return;
  const [top, bottom] = [Math.max(0, clip?.top ?? 0), Math.min(innerHeight, clip?.bottom ?? Infinity)];
  const middle = box.top + Math.min(box.height, innerHeight) / 2;
  control.distance = Math.ceil(Math.max(0, top - middle, middle - bottom, box.left - innerWidth));
  control.name = nameOf(control);
  if (control.role !== "select") {
    // A tab and the link inside it are one control. The inner one knows where it leads.
    const last = found.at(-1);
    if (!(last?.name === control.name && last.target && element.contains(last.element))) found.push(control);
    return;
  }
  for (const [position, option] of [...element.options].entries()) {
    if (option.matches(":disabled") || option.hidden) continue;
    const distance = control.distance + (position > 30 ? position : 0); // a long list must not crowd out the rest
    const { name: context, passage, line } = control;
    found.push({ element: option, role: "option of", name: tidy(option.label), context, distance, passage, line });
  }
}

function isOnScreen(element) {
  const { left, right, height } = element.getBoundingClientRect();
  const drawn = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  return drawn && height > 0 && right > 0 && left < innerWidth;
}

function look() {
  const { pieces, found, passages, formStarts, elements, firstInView } = walkPage();
  const modal = [...document.querySelectorAll(":modal, [aria-modal=true]")].findLast(isOnScreen);
  listedNodes = new Set(found.filter(({ role }) => role !== "region").map(({ element }) => element));
  const canHitTest = ({ role, distance }) => role !== "region" && role !== "option of" && !distance;
  const usable = (control) => (canHitTest(control) ? pointOn(control) : !modal || within(control.element, modal));
  listed = found.filter(usable);
  if (document.scrollingElement) listed.push(...region(document.scrollingElement, "the page"));

  const uses = new Map();
  for (const { name } of listed.filter(({ role }) => role !== "region")) uses.set(name, (uses.get(name) ?? 0) + 1);
  const memo = { texts: new Map(), forms: new Map(), fields: new Map(), formStarts };
  const rows = listed.map((control) => rowOf(control, uses.get(control.name) > 1, memo));
  for (const control of listed) control.seal = sealOf(control);
  const join = (part) => part.join("").replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : " "));
  return stringify({
    url: location.href,
    title: document.title,
    text: join(pieces).trim(),
    textStart: [...join(pieces.slice(0, Math.max(firstInView, 0))).trimStart()].length,
    rows,
    places: listed.map((control) => placeOf(control, memo)),
    passages: passages.map(({ lines, dialog }) => [lines.map((line) => tidy(line, LINE_CHARS)), dialog]),
    mayChange: Boolean(listed.length || document.querySelector("script, iframe, frame, meta[http-equiv], [onload]")),
    ...progress(),
    tooLarge: elements > MAX_ELEMENTS,
  });
}
