// What the page does for the program. `src/platform/web/page.rs` declares these.

export { reportPanic } from "./faults.js";
export { fetchSample, pickFiles } from "./files.js";
export { claim, forget, keep, newFolderName } from "./storage.js";

/** @typedef {{ stage: string, share: number, reply?: Uint8Array, failure?: string }} News */

/** A download may take this many milliseconds to start. */
const DOWNLOAD_PATIENCE = 60_000;
/** A worker tells of progress in steps of this share. */
const PROGRESS_STEP = 0.01;

/** @type {WebAssembly.Module} */
let module;
/** @type {Worker | undefined} */
let spare;
/** @type {Map<number, { worker: Worker, news: News }>} */
const jobs = new Map();
let lastJob = 0;
let told = { stage: "", share: 0 };

/** Each does one job, since a module never gives back the memory that it has used. */
function newWorker() {
  const worker = new Worker("worker.js", { type: "module" });
  worker.onerror = () => (spare = spare === worker ? undefined : spare);
  worker.postMessage(module);
  return worker;
}

/** @param {WebAssembly.Module} compiled */
export function shareModule(compiled) {
  module = compiled;
  spare = newWorker();
}

/**
 * Returns the job's number.
 * @param {number} server
 * @param {number} work
 * @param {Uint8Array} request
 * @param {() => void} wake Called once, when it has ended in any way.
 */
export function startJob(server, work, request, wake) {
  const worker = spare ?? newWorker();
  const job = { worker, news: /** @type {News} */ ({ stage: "", share: 0 }) };
  /** @param {Partial<News>} news */
  const hear = (news) => {
    const wasOver = job.news.reply ?? job.news.failure;
    Object.assign(job.news, news);
    if (!wasOver && (news.reply ?? news.failure)) wake();
  };
  worker.onmessage = (event) => hear(event.data);
  worker.onerror = () => hear({ failure: "the browser could not run a worker; check the connection, and try again" });
  worker.postMessage({ server, work, request }, [request.buffer]);
  spare = undefined;
  jobs.set(++lastJob, job);
  return lastJob;
}

export const jobStage = (/** @type {number} */ job) => jobs.get(job)?.news.stage ?? "";
export const jobShare = (/** @type {number} */ job) => jobs.get(job)?.news.share ?? 0;
export const jobReply = (/** @type {number} */ job) => jobs.get(job)?.news.reply;
export const jobFailure = (/** @type {number} */ job) => jobs.get(job)?.news.failure;

/**
 * Stops it, if it is still going.
 * @param {number} job
 */
export function endJob(job) {
  jobs.get(job)?.worker.terminate();
  jobs.delete(job);
  spare ??= newWorker();
}

/**
 * In a worker.
 * @param {string} stage
 * @param {number} share
 */
export function reportProgress(stage, share) {
  if (stage !== told.stage || Math.abs(share - told.share) >= PROGRESS_STEP) postMessage((told = { stage, share }));
}

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_PATIENCE);
}

/**
 * @param {string} title
 * @param {boolean} isUnsaved Whether closing the tab should ask first.
 */
export function showState(title, isUnsaved) {
  document.title = title;
  onbeforeunload = isUnsaved ? (event) => event.preventDefault() : null;
}
