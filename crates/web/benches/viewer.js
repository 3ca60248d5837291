// Rigging and animating in a browser's worker, beside the native program on one thread. `SINEW` must name a release build.

import { join } from "node:path";

import { launch, PLACES, ROOT, scratch, sinew, Viewer } from "../tests/browser.js";

const ROUNDS = 5;
const MAX_RATIO = 2;
process.env.RAYON_NUM_THREADS = "1";

/** @param {...string} words */
function native(...words) {
  const once = () => {
    const since = performance.now();
    sinew(...words, "-o", join(scratch(), "out.glb"));
    return performance.now() - since;
  };
  return Math.min(...Array.from({ length: ROUNDS }, once));
}

/**
 * In the page: does a job that the viewer has done, again and again, each time in a new worker.
 * @param {[{ server: number, work: number, request: number[] }, number]} given
 */
async function replay([{ server, work, request }, rounds]) {
  const module = await WebAssembly.compile(await (await fetch("viewer_bg.wasm")).arrayBuffer());
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const worker = new Worker("worker.js", { type: "module" });
    worker.postMessage(module);
    await new Promise((ready) => setTimeout(ready, 1000));
    const since = performance.now();
    worker.postMessage({ server, work, request: new Uint8Array(request) });
    await new Promise((done) => (worker.onmessage = ({ data }) => data.reply && done(null)));
    times.push(performance.now() - since);
    worker.terminate();
  }
  return times;
}

// The viewer is left before the timing, since drawing in software would take the processors.
const site = await launch();
const viewer = await Viewer.open(site);
await viewer.page.evaluate(() => {
  const [post, sent] = [Worker.prototype.postMessage, (globalThis.sent = [])];
  Worker.prototype.postMessage = function (job, ...rest) {
    if (job.request) sent.push({ ...job, request: [...job.request] });
    post.call(this, job, ...rest);
  };
});
const jobOfClick = async (/** @type {number[]} */ place) => {
  await viewer.page.waitForTimeout(3000);
  await viewer.settle();
  const before = await viewer.page.evaluate(() => globalThis.sent.length);
  await viewer.click(place);
  return viewer.page.evaluate((at) => globalThis.sent[at], before);
};
await viewer.tap(PLACES.troll);
await viewer.titled(/^troll/);
const rig = await jobOfClick(PLACES.onward);
await viewer.click(PLACES.moves);
const animate = await jobOfClick(PLACES.onward);
await viewer.page.context().close();
const page = await site.browser.newPage();
await page.goto(`${site.url}style.css`);

const [troll, rigged] = [join(ROOT, "models/troll.glb"), join(scratch(), "rigged.glb")];
sinew("rig", troll, "-o", rigged);
console.log("| Work | In a browser, at first | Then | Native | Ratio |\n|---|---|---|---|---|");
for (const [name, job, theirs] of [["Rigging the troll", rig, native("animate", troll, "--moves", "idle")], ["Its basic set", animate, native("animate", rigged)]]) {
  const times = await page.evaluate(replay, [job, ROUNDS]);
  const [best, ms] = [Math.min(...times), (/** @type {number} */ time) => `${time.toFixed(0)} ms`];
  console.log(`| ${name} | ${ms(times[0])} | ${ms(best)} | ${ms(theirs)} | ${(best / theirs).toFixed(1)}×, ${best <= MAX_RATIO * theirs ? "met" : "missed"} |`);
}
await site.close();
