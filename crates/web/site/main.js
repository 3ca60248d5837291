// Loads the viewer, and starts it.

import { shareModule } from "./host.js";
import { listenForFiles } from "./files.js";
import { isOutOfMemory, lastPanic, OUT_OF_MEMORY } from "./faults.js";
import { loadKept } from "./storage.js";
import init, { addFile, offer, start } from "./viewer.js";
import { MODULE_BYTES } from "./size.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("viewer"));
const loaded = /** @type {HTMLProgressElement} */ (document.getElementById("loaded"));
const [notice, words, reload] = ["notice", "words", "reload"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
const KEPT = "Reload the page, and it will offer your unsaved work back.";

/**
 * Covers the viewer, which cannot go on. The first cause stays, since later ones follow from it.
 * @param {string} cause
 */
function stop(cause) {
  if (!reload.hidden) return;
  words.textContent = cause;
  [notice.hidden, loaded.hidden, reload.hidden] = [false, true, false];
}

/** @param {unknown} error */
function stopFor(error) {
  if (isOutOfMemory(error)) stop(`${OUT_OF_MEMORY} ${KEPT}`);
  else if (lastPanic() || error instanceof WebAssembly.RuntimeError) {
    stop(`Sinew has stopped, which is a fault of its own: ${lastPanic() || error}. ${KEPT}`);
  }
}

/** Compiles the module as it arrives. A host may call it any type, and may have compressed it on the way. */
async function fetchModule() {
  const response = await fetch("viewer_bg.wasm");
  if (!response.ok || !response.body) throw new Error(`the host answered ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, stream) {
      loaded.value += chunk.length / MODULE_BYTES;
      stream.enqueue(chunk);
    },
  });
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(response.body.pipeThrough(counter), { headers }));
}

/**
 * The function keys, and those that change tabs, zoom or quit, are the browser's.
 * @param {KeyboardEvent} event
 */
function shareKeys(event) {
  const isCommand = event.ctrlKey || event.metaKey;
  const isTheBrowsers = /^F\d+$/.test(event.key) || (isCommand && /^([\d+=pq-]|Tab|PageUp|PageDown)$/i.test(event.key));
  if (isTheBrowsers || (event.altKey && event.key.startsWith("Arrow"))) event.stopImmediatePropagation();
  // Firefox would start to search the page.
  else if (event.key === "/" && event.target === canvas) event.preventDefault();
}

async function run() {
  if (!document.createElement("canvas").getContext("webgl2")) {
    return stop("Sinew needs WebGL 2, which this browser lacks or has switched off. Turn on its hardware acceleration, or try another browser.");
  }
  const [module, kept] = await Promise.all([fetchModule(), loadKept()]);
  await init({ module_or_path: module });
  shareModule(module);
  kept.forEach(({ path, bytes }) => addFile(path, bytes));
  addEventListener("keydown", shareKeys, true);
  listenForFiles({ addFile, offer, fail: stopFor });
  await start(canvas);
  notice.hidden = true;
  canvas.focus();
}

reload.addEventListener("click", () => location.reload());
canvas.addEventListener("webglcontextlost", () => stop(`The browser has taken its graphics away, often for lack of memory. ${KEPT}`));
addEventListener("error", (event) => stopFor(event.error));
run().catch((error) => {
  stopFor(error);
  stop(`Sinew could not start: ${error?.message ?? error}.`);
});
