// One walk over the rendered page gives its text and its controls. Rows follow `Control` in `view.py`.
// This file only reports: what may be used is decided in Python.

const MAX_ELEMENTS = 300000;
const NAME_CHARS = 400;

const SKIPPED = new Set(["script", "style", "noscript", "template", "head", "iframe", "datalist", "title"]);
const ARIA_CONTROLS = new Set(
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox".split(" "),
);
const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button", file: "button",
  checkbox: "checkbox", radio: "radio", search: "searchbox", number: "spinbutton", range: "slider",
};
const FIELD_ROLES = new Set(["textbox", "searchbox", "spinbutton", "slider"]);
const DIALOGS = "dialog, [role=dialog], [role=alertdialog], .modal";

let listed = []; // the last look's controls, by ref
let listedNodes = new Set();

/** One line of bounded length, never cut inside a word that might be a secret. */
function tidy(text) {
  const line = (text ?? "").slice(0, 20 * NAME_CHARS).replace(/\s+/g, " ").trim();
  return line.length > NAME_CHARS ? line.slice(0, NAME_CHARS).replace(/[!-~]*$/, "…") : line;
}

const attribute = (element, name) => element.getAttribute(name) ?? "";
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;

function roleOf(element) {
  const role = element.getAttribute("role");
  switch (element.localName) {
    case "input": return INPUT_ROLES[element.type] ?? "textbox";
    case "textarea": return "textbox";
    case "select": return "select";
  }
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
  if (ARIA_CONTROLS.has(role)) return role;
  if (element.localName === "a" && element.hasAttribute("href")) return "link";
  return element.localName === "button" || element.localName === "summary" ? "button" : "";
}

function labelText(label) {
  const own = [...label.childNodes].filter((node) => !node.matches?.("select, textarea, style, script"));
  return own.map((node) => node.textContent).join("");
}

/** The name that the markup gives, as opposed to the control's content or its neighbours. */
function givenName(element) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labelledBy = ids.map((id) => element.getRootNode().getElementById(id)?.textContent ?? "").join(" ");
  const labels = element.labels?.length ? [...element.labels].map(labelText).join(" ") : "";
  return tidy(labelledBy) || tidy(element.getAttribute("aria-label")) || tidy(labels);
}

function nameOf({ element, role, content, before }) {
  const given = givenName(element);
  if (given) return given;
  const title = attribute(element, "title");
  if (FIELD_ROLES.has(role) || role === "select") return tidy(attribute(element, "placeholder") || title || before);
  if (element.localName === "input") {
    if (role !== "button") return tidy(title || element.nextSibling?.textContent);
    return tidy(element.value || element.alt || title || element.type);
  }
  if (content) return content;
  const icon = element.matches("[alt]") ? element : element.querySelector("[aria-label], [alt], [title], title");
  return tidy(icon?.ariaLabel || icon?.getAttribute("alt") || title || icon?.title || icon?.textContent);
}

/** What an icon with no name is called in the markup. */
function iconWords(element) {
  const nodes = [element, element.querySelector("i, svg, img, span")].filter(Boolean);
  const file = (node) => attribute(node, "src").match(/([\w-]+)\.\w+$/)?.[1];
  return tidy(nodes.flatMap((node) => [node.id, attribute(node, "class"), file(node)]).join(" ")).slice(0, 80);
}

const fieldHints = (field) => ["type", "autocomplete", "name", "id"].map((name) => attribute(field, name)).join(" ");

function pressHints(element) {
  const method = attribute(element, "data-method") + attribute(element, "data-turbo-method");
  const words = [element.type === "file" && "upload", element.hasAttribute("download") && "download", method];
  return [...words, element.hasAttribute("hx-delete") && "delete"].filter(Boolean).join(" ");
}

function stateOf(element, role) {
  const states = [];
  if (/check|radio|switch/.test(role)) {
    states.push(element.checked || element.ariaChecked === "true" ? "checked" : "unchecked");
  }
  const expanded = element.localName === "summary" ? String(element.parentElement.open) : element.ariaExpanded;
  if (expanded) states.push(expanded === "true" ? "expanded" : "collapsed");
  if (element.ariaSelected === "true" || element.ariaPressed === "true") states.push("selected");
  if (role === "textbox") states.push(element.localName !== "input" ? "multiline" : element.type);
  return states.filter((state) => state !== "text").join(", ");
}

/** Where a control would send its form, and what that form holds. */
function submission(element, memo) {
  const { form } = element;
  if (!form) return ["", "", ""];
  if (!memo.has(form)) {
    const parts = [...form.querySelectorAll("input, button, textarea")];
    const fields = parts.filter((part) => part.type !== "hidden" && !INPUT_ROLES[part.type]);
    const button = parts.find((part) => part.type === "submit" || part.type === "image");
    const name = button ? nameOf({ element: button, role: "button", content: tidy(button.textContent) }) : "";
    const method = parts.find((part) => part.name === "_method")?.value ?? "";
    memo.set(form, { fields: fields.map(fieldHints).join(" "), name, method, button });
  }
  const { fields, name, method, button } = memo.get(form);
  const submitter = INPUT_ROLES[element.type] === "button" ? element : button;
  const action = submitter?.getAttribute("formaction") || attribute(form, "action");
  return [destination(action), fields, `${name} ${method}`.trim()];
}

function destination(href) {
  if (!href || href[0] === "#" || /^\s*javascript:/i.test(href)) return "";
  try {
    return new URL(href, document.baseURI).href;
  } catch {
    return "invalid:";
  }
}

/** The nearest ancestor that says more than the control does. */
function surroundings(element) {
  const own = element.textContent.trim().length;
  for (let node = parentOf(element), depth = 0; node && depth < 5; node = parentOf(node), depth++) {
    if (node.childElementCount > 30 || node === document.body) return null;
    const siblings = [...node.children].filter((child) => listedNodes.has(child));
    const ofControls = siblings.reduce((sum, child) => sum + child.textContent.trim().length, 0);
    if (node.textContent.replace(/\s+/g, "").length > Math.max(own, ofControls)) return node;
  }
  return null;
}

function rowOf(found, repeated, memo) {
  const { element, role, name, distance, dialog } = found;
  if (role === "region") return ["scroll", "scrollable area", name, found.state];
  if (role === "option of") {
    return ["option", "option", name, element.selected ? "selected" : "", found.context, distance];
  }
  const worded = /\p{L}/u.test(name);
  const isField = FIELD_ROLES.has(role) && !element.readOnly;
  found.around = !name || repeated || (name.length < 3 && !isField) ? surroundings(element) : null;
  const icon = worded || FIELD_ROLES.has(role) ? "" : iconWords(element);
  const context = [!name && icon, found.around && tidy(found.around.innerText)].filter(Boolean).join(": ");
  const state = stateOf(element, role);
  const submits = isField || element.type === "submit" || element.type === "image";
  const [action, form, submit] = submits ? submission(element, memo) : ["", "", ""];
  if (dialog && !memo.has(dialog)) memo.set(dialog, promptOf(dialog));
  const prompt = dialog ? memo.get(dialog) : "";
  if (isField) {
    const aliases = ["placeholder", "name", "id", "title"].map((name) => attribute(element, name));
    const value = element.type === "password" ? "" : (element.value ?? element.innerText.trim());
    return ["field", role, name, state, context, distance, action, fieldHints(element), form, submit, prompt, aliases, value];
  }
  const url = element.localName === "a" ? destination(attribute(element, "href")) : action;
  const method = / delete$/i.test(submit) ? "delete" : "";
  const hints = [pressHints(element), icon, method].filter(Boolean).join(" ");
  const row = ["press", role, name, state, context, distance, url];
  if (FIELD_ROLES.has(role)) return [...row, hints, "", "", prompt, [], element.value ?? ""];
  return hints || form || prompt ? [...row, hints, form, "", prompt] : row;
}

/** A dialog's words without those of its controls. A long one is a page of its own, not a question. */
function promptOf(dialog) {
  let text = dialog.innerText ?? "";
  if (text.length > NAME_CHARS) return "";
  for (const control of dialog.querySelectorAll("button, a")) text = text.replace(control.innerText, "");
  return tidy(`${dialog.ariaLabel ?? ""} ${text}`);
}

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
  const page = { pieces, found, elements: 0, firstInView: -1 };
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
    }
    if (node.nodeType !== Node.ELEMENT_NODE || SKIPPED.has(node.localName)) return;
    if (++page.elements > MAX_ELEMENTS) return;
    const style = getComputedStyle(node);
    const { display } = style;
    const role = roleOf(node);
    if (display === "none" && role !== "checkbox" && role !== "radio") return;
    const block = !display.startsWith("inline") && display !== "contents";
    const overflow = block && node !== document.body ? style.overflowY : "visible";
    const inner = {
      visible: display !== "none" && style.visibility === "visible",
      pointer: style.cursor === "pointer",
      inControl: scope.inControl || role === "link" || role === "button",
      inert: scope.inert || node.inert || node.ariaDisabled === "true",
      dialog: block && node.matches(DIALOGS) ? node : scope.dialog,
      clip: overflow === "visible" ? scope.clip : node.getBoundingClientRect(),
    };
    if (overflow !== "visible" && !inner.clip.height) return;
    if (block || node.localName === "br") pieces.push(display === "table-cell" ? " " : "\n");
    if (block && page.firstInView < 0 && startsInView(node, style)) page.firstInView = pieces.length;

    const [firstPiece, firstControl, before] = [pieces.length, found.length, lastText];
    if (role !== "textbox" && role !== "select") visitChildren(node, inner); // what a field holds is not page text
    const reacts = !role && !scope.inControl && (listening.has(node) || node.onclick || (inner.pointer && !scope.pointer));
    const scrolls = overflow === "auto" || overflow === "scroll" || node.localName === "textarea";
    const content = role || reacts || scrolls ? tidy(pieces.slice(firstPiece, firstPiece + 200).join("")) : "";
    if (!inner.inert && (role || (reacts && isPressable(node, content, found.slice(firstControl, firstControl + 9))))) {
      addControl(found, { element: node, role: role || "clickable", content, before, dialog: inner.dialog }, inner.visible, scope.clip);
    }
    if (scrolls && inner.visible) found.push(...region(node, content.slice(0, 200) || givenName(node)));
    if (role) lastText = "";
    if (block) pieces.push(display === "table-cell" ? " " : "\n");
    else if (role === "button") pieces.push(" ");
  }

  if (document.body) visit(document.body, { visible: true, clip: null });
  return page;
}

function startsInView(element, style) {
  const { top, height } = element.getBoundingClientRect();
  return scrollY === 0 || (top > -200 && top < innerHeight && height > 0 && !/fixed|sticky/.test(style.position));
}

/** An element with a listener is a control, unless it only listens on behalf of the controls inside it. */
function isPressable(element, content, inside) {
  if (element === document.body || element.control || element.closest("label")?.control) return false;
  if (!inside.length) return true;
  const ofControls = inside.reduce((sum, control) => sum + control.name.length + 1, 0);
  return inside.length < 5 && content.length < 200 && content.length > ofControls && !inside.some((c) => c.element.form !== undefined);
}

function addControl(found, control, visible, clip) {
  const { element } = control;
  if (element.matches(":disabled")) return;
  control.target = element;
  let box = element.getBoundingClientRect();
  if (element.labels?.length && /checkbox|radio/.test(control.role) && (!visible || box.width < 4 || box.right < 0)) {
    control.target = element.labels[0]; // a styled box, drawn by its label
    box = control.target.getBoundingClientRect();
  } else if (!visible) return;
  if (!(box.width >= 2 && box.height >= 2) || box.right + scrollX < 0 || box.bottom + scrollY < -5000 && !clip) return;
  const [top, bottom] = [Math.max(0, clip?.top ?? 0), Math.min(innerHeight, clip?.bottom ?? Infinity)];
  const middle = box.top + Math.min(box.height, innerHeight) / 2;
  control.distance = Math.ceil(Math.max(0, top - middle, middle - bottom, box.left - innerWidth));
  control.name = nameOf(control);
  if (control.role !== "select") {
    const last = found.at(-1);
    if (last?.name === control.name && element.contains(last.element) && !last.element.href?.startsWith?.("http")) found.pop();
    else if (last?.name === control.name && element.contains(last.element)) return;
    found.push(control);
    return;
  }
  for (const option of element.options) {
    if (option.matches(":disabled") || option.hidden) continue;
    const distance = control.distance + (option.index > 30 ? option.index : 0); // a long list must not crowd out the rest
    found.push({ ...control, element: option, role: "option of", name: tidy(option.label), context: control.name, distance });
  }
}

function look() {
  const { pieces, found, elements, firstInView } = walkPage();
  const modal = [...document.querySelectorAll(":modal, [aria-modal=true]")].findLast((dialog) => dialog.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && dialog.offsetHeight);
  listedNodes = new Set(found.filter(({ role }) => role !== "region").map(({ element }) => element));
  const usable = ({ element, role, target, distance }) =>
    role === "region" || role === "option of" || distance
      ? !modal || within(element, modal)
      : pointOn(element, target);
  listed = [...found.filter(usable), ...(document.scrollingElement ? region(document.scrollingElement, "the page") : [])];

  const uses = new Map();
  for (const { name } of listed) uses.set(name, (uses.get(name) ?? 0) + 1);
  const memo = new Map();
  const rows = listed.map((control) => rowOf(control, uses.get(control.name) > 1, memo));
  for (const control of listed) control.seal = sealOf(control);
  const join = (part) => part.join("").replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : " "));
  return stringify({
    url: location.href,
    title: document.title,
    text: join(pieces).trim(),
    textStart: [...join(pieces.slice(0, Math.max(firstInView, 0)))].length,
    rows,
    mayChange: Boolean(listed.length || document.querySelector("script, iframe, frame, meta[http-equiv], [onload]")),
    tooLarge: elements > MAX_ELEMENTS,
  });
}
