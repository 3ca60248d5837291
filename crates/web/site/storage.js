// Unsaved work, kept in the browser's own storage so that it outlasts a reload. Each tab has a folder, and holds a lock of its name.

/** @typedef {{ path: string, bytes: Uint8Array, time: number }} Kept */

/** @type {Promise<IDBDatabase> | undefined} */
let database;
let hasWarned = false;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function outcome(request) {
  return new Promise((yes, no) => {
    request.onsuccess = () => yes(request.result);
    request.onerror = () => no(request.error);
  });
}

/** @param {IDBTransactionMode} mode */
async function store(mode) {
  if (!database) {
    const opening = indexedDB.open("sinew", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "path" });
    database = outcome(opening);
  }
  return (await database).transaction("files", mode).objectStore("files");
}

/** @param {unknown} error */
function warn(error) {
  if (!hasWarned) alert(`This browser will not keep your unsaved work (${error}), so save it before you leave.`);
  hasWarned = true;
}

/**
 * The files of the tabs that are gone, the oldest first.
 * @returns {Promise<Kept[]>}
 */
export async function loadKept() {
  try {
    /** @type {Kept[]} */
    const files = await outcome((await store("readonly")).getAll());
    const held = (await navigator.locks?.query())?.held ?? [];
    return files.filter(({ path }) => !held.some(({ name }) => path.startsWith(`${name}/`))).sort((a, b) => a.time - b.time);
  } catch {
    // A browser that keeps nothing says so when there is something to keep.
    return [];
  }
}

/**
 * @param {string} path
 * @param {Uint8Array} bytes A view of the module's memory, which is copied before it can change.
 */
export function keep(path, bytes) {
  const file = { path, bytes: bytes.slice(), time: Date.now() };
  store("readwrite").then((files) => {
    files.transaction.onabort = () => warn(files.transaction.error);
    files.put(file);
  }, warn);
}

/** @param {string} folder */
export function forget(folder) {
  // "0" is the character after "/".
  store("readwrite").then((files) => files.delete(IDBKeyRange.bound(`${folder}/`, `${folder}0`)), warn);
}

/**
 * Holds it until the tab is gone. A page that is served without HTTPS has no locks.
 * @param {string} folder
 */
export function claim(folder) {
  navigator.locks?.request(folder, () => new Promise(() => {}));
}

export function newFolderName() {
  return `tab-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
}
