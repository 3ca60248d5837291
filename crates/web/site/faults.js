// Why the module has stopped, in the page or in a worker.

export const OUT_OF_MEMORY =
  "The browser has run out of memory. A page gets 4 GiB at most: use a lighter model, or Sinew on the desktop.";

let panic = "";

/** @param {string} message */
export function reportPanic(message) {
  panic = message;
}

export function lastPanic() {
  return panic;
}

/**
 * Rust reports each panic before it stops. When it is refused memory it stops with no word.
 * @param {unknown} error
 */
export function isOutOfMemory(error) {
  const isTrap = error instanceof WebAssembly.RuntimeError && !panic;
  return isTrap || /capacity overflow/.test(panic) || (error instanceof RangeError && /alloc|memory/i.test(error.message));
}
