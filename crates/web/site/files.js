// The user's files, which are dropped or picked. They are read into the viewer's memory, and go nowhere else.

/**
 * @typedef {object} Viewer
 * @property {(path: string, bytes: Uint8Array) => void} addFile
 * @property {(paths: string[], isAskedFor: boolean) => void} offer
 * @property {(error: unknown) => void} fail
 */
/** @typedef {[path: string, file: Blob]} Named */

/** Of a folder, only what a model could use is read. */
const USEFUL = /\.(glb|gltf|vrma?|fbx|obj|mtl|stl|ply|bvh|zip|toml|bin|glbin|glbuf|png|jpe?g|webp|gif|bmp|tga|ktx2)$/i;
/** The most that is read at once, since a page gets 4 GiB in all and a job needs a copy. */
const MAX_BYTES = 1 << 30;

/** @type {Viewer} */
let viewer;
let lots = 0;

/**
 * Each lot gets a top folder of its own.
 * @param {Named[]} all
 * @param {boolean} isAskedFor
 */
async function give(all, isAskedFor) {
  const files = all.filter(([path]) => !path.includes("/") || USEFUL.test(path));
  if (files.reduce((sum, [, file]) => sum + file.size, 0) > MAX_BYTES) {
    return alert("That is more than the 1 GiB that Sinew can open in a browser. Sinew on the desktop can open 4 GiB.");
  }
  if (!files.length) return alert("There is no model in that.");
  const lot = `files-${++lots}`;
  for (const [path, file] of files) viewer.addFile(`${lot}/${path}`, new Uint8Array(await file.arrayBuffer()));
  viewer.offer([...new Set(files.map(([path]) => `${lot}/${path.split("/")[0]}`))], isAskedFor);
}

/** @param {unknown} error */
function fail(error) {
  if (error instanceof DOMException) alert(`A file could not be read: ${error.message}`);
  else viewer.fail(error);
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Named[]>}
 */
async function filesOf(entry) {
  if (entry.isFile) {
    const file = await new Promise((yes, no) => /** @type {FileSystemFileEntry} */ (entry).file(yes, no));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((yes, no) => reader.readEntries(yes, no));
    if (!some.length) return files;
    files.push(...(await Promise.all(some.map(filesOf))).flat());
  }
}

/**
 * @param {DataTransferItem} item
 * @returns {Promise<Named[]> | Named[]}
 */
function filesOfItem(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  return entry?.isDirectory ? filesOf(entry) : file ? [[file.name, file]] : [];
}

/** @param {Viewer} own */
export function listenForFiles(own) {
  viewer = own;
  const sign = /** @type {HTMLElement} */ (document.getElementById("drop"));
  for (const kind of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    const listener = (/** @type {DragEvent} */ event) => {
      // The viewer's own listener knows nothing of folders.
      event.stopPropagation();
      event.preventDefault();
      sign.hidden = kind !== "dragover";
      const items = [...(event.dataTransfer?.items ?? [])].filter((item) => kind === "drop" && item.kind === "file");
      if (!items.length) return;
      Promise.all(items.map(filesOfItem)).then((files) => give(files.flat(), false)).catch(fail);
      document.getElementById("viewer")?.focus();
    };
    addEventListener(kind, listener, true);
  }
}

/** @param {boolean} isFolder */
export function pickFiles(isFolder) {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, webkitdirectory: isFolder });
  input.onchange = () => give([...(input.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]), true).catch(fail);
  input.click();
}

/** @param {string} name */
export async function fetchSample(name) {
  try {
    const response = await fetch(`${name}.glb`);
    if (!response.ok) throw new Error(`the host answered ${response.status}`);
    await give([[`${name}.glb`, await response.blob()]], true).catch(fail);
  } catch (error) {
    alert(`The sample could not be fetched: ${error}`);
  }
}
