// What one element is: its role, name and state, and the facts that the guard judges it by.
// This only reports. What may be used is decided in Python.

const NAME_CHARS = 400;
const CONTEXT_CHARS = 120;

const ARIA_CONTROLS = new Set(
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox".split(" "),
);
const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button", file: "button",
  checkbox: "checkbox", radio: "radio", search: "searchbox", number: "spinbutton", range: "slider",
};
const FIELD_ROLES = new Set(["textbox", "searchbox", "spinbutton", "slider"]);

/** One line of bounded length, never cut inside a word that might be a secret. */
function tidy(text, limit = NAME_CHARS) {
  const line = (text ?? "").slice(0, 20 * NAME_CHARS).replace(/\s+/g, " ").trim();
  return line.length > limit ? line.slice(0, limit).replace(/[!-~]*$/, "…") : line;
}

const attribute = (element, name) => element.getAttribute(name) ?? "";
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;

const isOutOfUse = (element) => element.matches(":disabled, [aria-busy=true], form[aria-busy=true] *");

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

/** An unlabelled field is named by the words that share a box with it alone, or else by those just before it. */
function captionOf(field, before) {
  let box = field;
  const holdsOnlyIt = (parent) => parent?.querySelectorAll("input, textarea, select, button, a").length === 1;
  while (holdsOnlyIt(box.parentElement) && !tidy(box.innerText)) box = box.parentElement;
  const beside = field.localName === "input" ? tidy(box.innerText) : "";
  return [beside, tidy(before)].find((words) => /^.{0,40}[^.!]$/.test(words)) ?? ""; // but not by prose
}

function nameOf({ element, role, content, before }) {
  const given = givenName(element);
  if (given) return given;
  const title = attribute(element, "title");
  if (FIELD_ROLES.has(role) || role === "select") {
    return tidy(attribute(element, "placeholder") || title) || captionOf(element, before);
  }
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
  if (element.ariaHasPopup && element.ariaHasPopup !== "false") states.push("has menu");
  const styledAsOn = /(?<![a-z]|not-)(active|selected|checked)\b/i.test(attribute(element, "class"));
  if (element.ariaSelected === "true" || element.ariaPressed === "true" || styledAsOn) states.push("selected");
  if (role === "textbox") states.push(element.localName !== "input" ? "multiline" : element.type);
  return states.filter((state) => state !== "text").join(", ");
}

/** Where a control would send its form, and what that form holds. */
function submission(element, memo) {
  const { form } = element;
  if (!form) return ["", "", ""];
  const { fields, name, method, button } = remember(memo.forms, form, () => {
    const parts = [...form.querySelectorAll("input, button, textarea")];
    const fields = parts.filter((part) => part.type !== "hidden" && !INPUT_ROLES[part.type]);
    const button = parts.find((part) => part.type === "submit" || part.type === "image");
    const name = button ? nameOf({ element: button, role: "button", content: tidy(button.textContent) }) : "";
    const method = parts.find((part) => part.name === "_method")?.value ?? "";
    return { fields: fields.map(fieldHints).join(" "), name, method, button };
  });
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

/** The nearest ancestor that says more than the control does, such as its row. */
function surroundings({ element, name }, memo) {
  const says = (node) => remember(memo.texts, node, () => tidy(node.innerText, CONTEXT_CHARS));
  for (let node = parentOf(element), depth = 0; node && depth < 5; node = parentOf(node), depth++) {
    if (node.childElementCount > 30 || node === document.body) break;
    const controls = [...node.childNodes].filter((child) => listedNodes.has(child));
    const ofControls = controls.map(says).join(" ");
    if (says(node).length > Math.max(name.length, ofControls.length)) return [node, says(node)];
  }
  return [null, ""];
}

function remember(memo, key, compute) {
  if (!memo.has(key)) memo.set(key, compute());
  return memo.get(key);
}

/** The fields of `Control` in view.py, after `ref`. */
function rowOf(found, repeated, memo) {
  const { element, role, name, distance } = found;
  if (role === "region") return ["scroll", "scrollable area", name, found.state];
  if (role === "option of") {
    return ["option", "option", name, element.selected ? "selected" : "", found.context, distance];
  }
  const worded = /\p{L}/u.test(name);
  const isField = FIELD_ROLES.has(role) && !element.readOnly;
  const [around, nearby] = !name || repeated ? surroundings(found, memo) : [null, ""];
  found.around = around;
  const icon = worded || FIELD_ROLES.has(role) ? "" : iconWords(element);
  const context = [!name && icon, nearby].filter(Boolean).join(": ");
  const state = stateOf(element, role);
  const submits = isField || element.type === "submit" || element.type === "image";
  const [action, form, submit] = submits ? submission(element, memo) : ["", "", ""];
  if (isField) {
    const aliases = ["placeholder", "name", "id", "title"].map((name) => attribute(element, name));
    const value = element.type === "password" ? "" : (element.value ?? element.innerText.trim());
    const facts = [action, fieldHints(element), form, submit];
    return ["field", role, name, state, context, distance, ...facts, aliases, value];
  }
  const url = element.localName === "a" ? destination(attribute(element, "href")) : action;
  const method = / delete$/i.test(submit) ? "delete" : "";
  // A button's label for screen readers must not hide what it shows, nor a symbol its tooltip.
  const shown = role === "button" && found.content !== name && found.content.length < 40 ? found.content : "";
  const hints = [pressHints(element), icon, method, shown, !worded && attribute(element, "title")].filter(Boolean).join(" ");
  const row = ["press", role, name, state, context, distance, url];
  return hints || form ? [...row, hints, form] : row;
}
