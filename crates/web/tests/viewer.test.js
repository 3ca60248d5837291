import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";

import { launch, PLACES, ROOT, scratch, sinew, SITE, Viewer } from "./browser.js";

const MAX_FIRST_LOAD_BYTES = 5e6;

/** @type {Awaited<ReturnType<typeof launch>>} */
let site;
before(async () => (site = await launch()));
after(() => site.close());

/** @param {string} path */
const info = (path) => JSON.parse(sinew("info", path, "--json"));
/** @param {string} path */
const clipNames = (path) => info(path).clips.map((/** @type {{ name: string }} */ clip) => clip.name);

/**
 * @param {string} name
 * @param {(viewer: Viewer) => Promise<void>} steps
 */
function visit(name, steps) {
  test(name, async () => {
    const viewer = await Viewer.open(site);
    try {
      await steps(viewer);
      assert.deepEqual(viewer.faults, []);
      assert.deepEqual(viewer.requests.filter((url) => !url.replace(/^blob:/, "").startsWith(site.url)), []);
    } finally {
      await viewer.page.context().close();
    }
  });
}

visit("the first load is small", async (viewer) => {
  const paths = new Set(viewer.requests.map((url) => url.slice(site.url.length) || "index.html"));
  const bytes = [...paths].reduce((sum, path) => sum + gzipSync(readFileSync(join(SITE, path))).length, 0);
  assert(paths.has("viewer_bg.wasm") && bytes < MAX_FIRST_LOAD_BYTES, `${bytes} bytes`);
});

visit("a model is opened, posed, dropped, given moves and exported", async (viewer) => {
  const [chooser] = await Promise.all([viewer.page.waitForEvent("filechooser"), viewer.tap(PLACES.openFile)]);
  await chooser.setFiles(join(ROOT, "models/dog.glb"));
  await viewer.titled(/^dog\.glb -/);
  await viewer.press("]", "]", "ArrowUp", "r");
  await viewer.titled(/ragdoll/);
  await viewer.press("r");
  await viewer.titled(/dog/, /ragdoll/);
  await viewer.page.waitForTimeout(1500);
  await viewer.press("k");
  await viewer.click(PLACES.moves);
  await viewer.frames(6);
  await viewer.click(PLACES.onward);
  await viewer.titled(/ragdoll/);
  await viewer.click(PLACES.export);
  const glb = await viewer.download(() => viewer.tap(PLACES.onwardOverTimeline));
  assert(glb.endsWith("dog-ready.glb"));
  assert.deepEqual(clipNames(glb).slice(0, 4), ["clip", "idle", "walk", "run"]);

  // The browser's gaits are the desktop's.
  const desktop = join(scratch(), "dog.glb");
  sinew("animate", join(ROOT, "models/dog.glb"), "-o", desktop);
  assert(Math.abs(info(glb).clips[3].ground_speed / info(desktop).clips[2].ground_speed - 1) < 0.01);

  await viewer.click(PLACES.unity);
  const fbx = await viewer.download(() => viewer.tap(PLACES.onwardOverTimeline));
  assert.deepEqual(clipNames(fbx), clipNames(glb));
  await viewer.click(PLACES.godot);
  const zip = await viewer.download(() => viewer.tap(PLACES.onwardOverTimeline));
  assert(readFileSync(zip, "latin1").includes("dog.character.gd") && info(zip).triangles === info(glb).triangles);
});

visit("an FBX opens, and so does an OBJ in a folder with its texture and its skeleton", async (viewer) => {
  const folder = scratch();
  sinew("export", "-o", join(folder, "hero.fbx"));
  await viewer.drop(join(folder, "hero.fbx"));
  await viewer.titled(/^hero\.fbx/);
  assert.deepEqual(clipNames(await viewer.download(() => viewer.press("Control+s"))), ["idle", "walk", "wave"]);

  ["obj", "mtl", "png", "rig.toml"].forEach((end) => cpSync(join(ROOT, `models/flower.${end}`), join(folder, `pack/source/flower.${end}`)));
  await viewer.drop(join(folder, "pack"));
  await viewer.titled(/^flower\.obj/);
  const saved = await viewer.download(() => viewer.press("Control+s"));
  assert(readFileSync(saved).includes(readFileSync(join(ROOT, "models/flower.png"))) && info(saved).joints.length > 1);
});

visit("a BVH that is dropped on the gallery is fitted to the model", async (viewer) => {
  const path = join(scratch(), "stroll.bvh");
  sinew("clip", "--clip", "walk", "-o", path);
  await viewer.click(PLACES.moves);
  await viewer.click(PLACES.noMoves);
  await viewer.drop(path);
  while ((await viewer.jobs()).length < 2) await viewer.frames();
  await viewer.settle();
  await viewer.tap(PLACES.onward);
  await viewer.titled(/ragdoll/);
  assert.equal(clipNames(await viewer.download(() => viewer.press("Control+s"))).at(-1), "stroll");
});

visit("a bare mesh is rigged while frames are drawn, and that work outlasts a reload", async (viewer) => {
  await viewer.tap(PLACES.troll);
  await viewer.titled(/^troll/);
  await viewer.click(PLACES.onward);
  await viewer.titled(/^troll\.glb\*/);
  assert((await viewer.jobs())[1].frames > 0);
  while ((await viewer.jobs()).length < 3) await viewer.frames();
  await viewer.settle();

  const asked = viewer.page.waitForEvent("dialog").then((dialog) => dialog.accept().then(() => dialog.type()));
  await viewer.page.reload();
  assert.equal(await asked, "beforeunload");
  await viewer.titled(/^mannequin/);
  await viewer.press("Enter");
  await viewer.titled(/\*/);
  const saved = info(await viewer.download(() => viewer.press("Control+s")));
  assert(saved.body.legs.length === 2 && saved.triangles === info(join(ROOT, "models/troll.glb")).triangles);
});

visit("a file that is no model leaves the open one as it was", async (viewer) => {
  const path = join(scratch(), "broken.fbx");
  cpSync(join(ROOT, "models/flower.png"), path);
  await viewer.drop(path);
  while (!(await viewer.jobs()).length) await viewer.frames();
  await viewer.settle();
  await viewer.press("Enter");
  assert.deepEqual(clipNames(await viewer.download(() => viewer.press("Control+s"))), ["idle", "walk", "wave"]);
});

test("without WebGL 2 the page says so", async () => {
  const page = await site.browser.newPage();
  await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await page.goto(site.url);
  await page.getByText("Sinew needs WebGL 2").waitFor();
  await page.context().close();
});
