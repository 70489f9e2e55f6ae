// Where each control stands among the page's words, for the guard. A dialog's words are kept apart from the page's.

const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], .modal";
const ASIDES = "nav, footer, [role=navigation], [role=contentinfo]";
const ENTRIES = "textarea, select, input:not([type=hidden], [type=submit], [type=button], [type=image], [type=reset])";
const LINE_CHARS = 1500;
const MAX_FIELDS = 40;

const newPassage = (dialog = "", index = 0, outer = null) => ({ lines: [""], dialog, index, outer });
const lineOf = (passage) => passage.lines.length - 1;
const write = (passage, text) => (passage.lines[lineOf(passage)] += text);

/** The cells of a row make one line, so that "Total" stays with its sum. */
function endLine(passage, display) {
  if (display === "table-cell") write(passage, " ");
  else if (passage.lines.at(-1).trim()) passage.lines.push("");
}

/** A new passage if the element begins one. What floats over the page is a dialog, whatever its markup. */
function passageOf(element, style, outer, passages) {
  const isDialog = element.matches(DIALOGS);
  const floats = style.position === "fixed" && !outer.dialog;
  if (!isDialog && !floats && (outer.dialog || !element.matches(ASIDES))) return outer;
  const isAlert = element.getAttribute("role") === "alertdialog" || outer.dialog === "alert";
  // A floating box that holds the whole app, or its menu, asks nothing.
  const asks = isDialog || (floats && element.querySelectorAll("a, button").length <= 8);
  const kind = isAlert ? "alert" : asks ? "dialog" : "";
  const passage = newPassage(kind, passages.length, { passage: outer, line: lineOf(outer) });
  if (isDialog && element.ariaLabel) passage.lines.unshift(element.ariaLabel);
  passages.push(passage);
  return passage;
}

/** The box that holds a control's fields: its form, or else a close ancestor. */
function fieldsBox(element, memo) {
  if (element.form) return element.form;
  for (let node = parentOf(element), depth = 0; node && depth < 3; node = parentOf(node), depth++) {
    if (fieldsIn(node, memo).length || node.matches(DIALOGS)) return node;
  }
  return null;
}

function fieldsIn(box, memo) {
  return remember(memo.fields, box, () => {
    const form = box.localName === "form" ? box : null;
    const own = [...box.querySelectorAll(ENTRIES)].filter((field) => field.form === form && !showsFixedText(field));
    const label = (field) => givenName(field) || attribute(field, "placeholder") || attribute(field, "name");
    const shown = own.slice(0, MAX_FIELDS).filter((field) => field.checkVisibility());
    // A search box elsewhere in the same bar is not this control's.
    const fields = shown.filter((field) => form || field.type !== "search");
    return fields.map((field) => [field.type, label(field)]);
  });
}

function postsAForm(element, role) {
  if (!element.form || !(FIELD_ROLES.has(role) || element.type === "submit" || element.type === "image")) return false;
  // A form's own property could be hidden by a field named "method".
  return /^post$/i.test(element.getAttribute("formmethod") ?? attribute(element.form, "method"));
}

/** The passage's number, then the last fields of `Place` in view.py. */
function placeOf(control, memo) {
  let { element, role, passage, line } = control;
  if (!passage) return [0, 0];
  // A bar that holds only buttons is explained by the page that it floats over.
  while (passage.outer && !(passage.worded ??= passage.lines.some((words) => /[\p{L}\d]/u.test(words)))) {
    ({ passage, line } = passage.outer);
  }
  const form = memo.formStarts.get(element.form);
  const start = form?.passage === passage ? Math.min(form.line, line) : line;
  if (role === "link" && destination(attribute(element, "href"))) return [passage.index, line, start];
  const box = role === "option of" ? null : fieldsBox(element, memo);
  return [passage.index, line, start, postsAForm(element, role), box ? fieldsIn(box, memo) : []];
}
