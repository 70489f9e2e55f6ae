// The page's own signs that it is still reacting. Runs in every frame, before the page's scripts.
// `pool.py` joins this folder's scripts into one scope.

const { setTimeout: later, clearTimeout: cancel, requestAnimationFrame: nextFrame, open: openWindow } = window;
const { Element, Event, Map, Node, Promise, Set, URL } = window; // before a page can reuse these names
const stringify = JSON.stringify;
const now = performance.now.bind(performance);

const DEBOUNCE_MS = 600; // a longer timer is not a reaction to the input
const SLOW_MS = 4000; // but up to this it is worth waiting for, when there is nothing else to do
const PUT_OFF_MS = 60000; // and up to this it may still be the input's doing
const SETTLE_MS = 1000;
const PARSE_MS = 10000;
const PRESS_EVENTS = new Set(["click", "mousedown", "mouseup", "pointerdown", "pointerup"]);
const HEARTBEAT = /^\d{0,2}$|^(?=.{0,120}$).*(\b(ping|pong)\b|heartbeat|keep.?alive)/i;

const listening = new WeakSet(); // elements that react to a press without saying so in their markup
const timers = new Set(); // set in reaction to our input, and still to fire
const slowTimers = new Set(); // the same up to SLOW_MS, and those set while loading
const putOff = new Map(); // when each timer is due that our input set, or that such a timer set
let continuing = false; // one of those is firing
let actedAt = 0;
let restless = new WeakSet(); // nodes that change on their own, such as clocks and carousels
let phase = "reacting"; // then "idle"; "acting" from our input until the next frame
let changes = 0;
let onChange = null;
let leaving = false;
let openedTab = false;
let holdsMessages = false; // the step may not write
let heldMessage = false;
let actedOn = null;
let busyBefore = new Set();

// A sandbox that forbids scripts still runs ours, but fires none of its timers.
const scriptless = matchMedia("(scripting: none)").matches;

const forget = (id) => (timers.delete(id), slowTimers.delete(id), putOff.delete(id));
const intercept = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));

intercept(EventTarget.prototype, "addEventListener", (add, target, args) => {
  if (PRESS_EVENTS.has(args[0]) && target instanceof Element) listening.add(target);
  return Reflect.apply(add, target, args);
});
intercept(window, "setTimeout", (_, __, [callback, delay, ...rest]) => {
  const due = now() + (Number(delay) || 0);
  const isOurs = (phase === "acting" || continuing) && due < actedAt + PUT_OFF_MS;
  // Timers of one length fire in order, so these two enclose the callback and the promises that it resolves.
  if (isOurs) later(() => (continuing = putOff.has(id)), delay);
  const id = later(callback, delay, ...rest);
  if (isOurs) {
    putOff.set(id, due);
    later(() => ((continuing = false), putOff.delete(id)), delay);
  }
  if (phase === "idle" || delay > SLOW_MS) return id;
  slowTimers.add(id);
  if (phase === "acting" && !(delay > DEBOUNCE_MS)) timers.add(id);
  later(() => forget(id), delay);
  return id;
});
intercept(window, "setInterval", (repeat, _, args) => {
  const id = Reflect.apply(repeat, window, args);
  if (phase === "acting" && args[1] < 50) timers.add(id); // a scripted animation, until it is cleared
  else if (phase === "acting") putOff.set(id, Infinity); // such as a countdown
  return id;
});
for (const clear of ["clearTimeout", "clearInterval"]) {
  intercept(window, clear, (_, __, [id]) => void (forget(id), cancel(id)));
}
intercept(window, "open", (_, __, args) => {
  openedTab ||= isNewTab(args[1] || "_blank");
  return Reflect.apply(openWindow, window, args);
});

intercept(WebSocket.prototype, "send", (send, socket, args) => {
  if (holdsMessages && !HEARTBEAT.test(args[0])) heldMessage = true;
  else Reflect.apply(send, socket, args);
});

const isNewTab = (target) => Boolean(target) && !/^_(self|top|parent)$/.test(target) && !window[target];

for (const type of ["click", "submit"]) {
  const note = (event) => {
    const source = event.composedPath().find((node) => node.matches?.(type === "click" ? "a[href]" : "form"));
    const target = source && (source.getAttribute("target") ?? document.querySelector("base")?.target);
    if (isNewTab(target)) later(() => (openedTab ||= !event.defaultPrevented));
  };
  addEventListener(type, note, true);
}
addEventListener("beforeunload", () => (leaving = true));

const observer = new MutationObserver((records) => {
  for (const { target } of records) {
    if (phase === "idle") restless.add(target);
    else if (!restless.has(target)) changes++;
  }
  onChange?.();
});
const observe = (root) =>
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
observe(document);

// A frame that is off screen gets no animation frames.
const frame = () => scriptless || new Promise((resolve) => (nextFrame(resolve), later(resolve, 50)));

const animating = () =>
  document.getAnimations().some((animation) => {
    const timing = animation.effect?.getComputedTiming();
    const moves = !/color|shadow|outline|background|decoration/.test(animation.transitionProperty ?? "");
    return moves && animation.playState === "running" && timing?.endTime <= SETTLE_MS;
  });

const busyElements = () => [...document.querySelectorAll("[aria-busy=true]")].filter((node) => node.checkVisibility());

/** What shows that the last action is still being carried out. What was busy before it may be so for ever. */
function progress() {
  const locked = Boolean(actedOn?.isConnected && actedOn.matches(":disabled, [aria-disabled=true]"));
  const marked = actedOn ? [...busyElements(), actedOn].filter((node) => node.ariaBusy === "true") : [];
  const busy = marked.some((node) => node.isConnected && !busyBefore.has(node)) || (locked && slowTimers.size > 0);
  return { locked, busy, working: slowTimers.size > 0, putOff: putOff.size > 0, heldMessage };
}

function beginAction(element, holdsWrites) {
  phase = "acting";
  actedOn = element;
  actedAt = now();
  holdsMessages = holdsWrites;
  busyBefore = new Set(busyElements());
  slowTimers.clear();
  leaving = openedTab = false;
}

/** Resolves after one whole frame with no change, timer, animation or navigation pending. */
async function settle() {
  if (scriptless) return "quiet";
  const parsed = now() + PARSE_MS;
  while (document.readyState === "loading" && now() < parsed) await frame();
  const limit = now() + SETTLE_MS;
  if (phase === "idle") {
    phase = "reacting";
    await frame(); // what has just been fetched is yet to be drawn
  }
  let seen;
  do {
    seen = changes;
    await frame();
    phase = "reacting";
  } while ((seen !== changes || timers.size || leaving || animating()) && !openedTab && now() < limit);
  const outcome = openedTab ? "new tab" : "quiet";
  phase = "idle";
  timers.clear();
  leaving = openedTab = false;
  restless = new WeakSet();
  return outcome;
}

/** Waits for what our input put off for a few seconds. True if more is to come after that. */
async function seeOut() {
  const limit = actedAt + SLOW_MS;
  while ([...putOff.values()].some((due) => due < limit) && now() < limit + SETTLE_MS) await frame();
  const isMore = putOff.size > 0;
  putOff.clear();
  return isMore;
}

/** Resolves at the next change. The limit lets the caller notice changes in other frames. */
const nextChange = () => scriptless || new Promise((resolve) => ((onChange = resolve), later(resolve, 250)));
