import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { build } from "vite";

import { launch, ROOT, Viewer } from "./browser.js";
import { clone, createWorld, folder, load, THREE } from "./installed.js";

const STEP = 1 / 60;
const models = { mannequin: await load("mannequin"), dog: await load("dog") };

/**
 * A character on a floor, and what it has been heard to do.
 * @param {keyof typeof models} name
 * @param {boolean} animated
 */
async function stage(name, animated) {
  const [world, object] = [await createWorld(), clone(models[name].scene)];
  const [mixer, heard] = [new THREE.AnimationMixer(object), /** @type {string[]} */ ([])];
  if (animated) mixer.clipAction(THREE.AnimationClip.findByName(models[name].animations, "idle")).play();
  world.addFloor();
  const character = world.addCharacter(object, { animated });
  ["event", "contact", "state"].forEach((kind) => character.on(kind, (/** @type {{ name: string }} */ event) => heard.push(event.name)));
  const hips = () => object.getObjectByName("hips").getWorldPosition(new THREE.Vector3());
  /** Returns the hips in each frame. */
  const run = (/** @type {number} */ seconds, each = () => {}) =>
    Array.from({ length: seconds / STEP }, () => (each(), mixer.update(STEP), world.update(STEP), hips()));
  return { world, object, character, heard, hips, run, mixer };
}

for (const name of /** @type {const} */ (["mannequin", "dog"])) {
  test(`the ${name} leaves its own clip at a blow, falls, gets up, and blends back`, async () => {
    const { object, character, heard, run, mixer } = await stage(name, true);
    const standing = run(1)[59].y;
    assert.equal(character.state, "animated");
    character.hit({ x: 4 * character.mass, y: 0, z: 0 });
    const path = run(12);
    const lowest = Math.min(...path.map((place) => place.y));
    assert(lowest > 0 && lowest < 0.55 * standing, `${lowest} of ${standing}`);
    assert(["down", "contact", "getting-up"].every((word) => heard.includes(word)), `${heard}`);
    assert(path.every((place, at) => place.distanceTo(path[Math.max(at - 1, 0)]) < 0.15), "it never jumps");
    assert(character.state === "animated" && object.position.x > 0.3 && Math.abs(object.position.y) < 0.01);

    const twin = clone(models[name].scene);
    const own = new THREE.AnimationMixer(twin);
    own.clipAction(THREE.AnimationClip.findByName(models[name].animations, "idle")).play();
    own.update(mixer.time);
    twin.traverse((/** @type {any} */ bone) => bone.isBone && assert(bone.quaternion.angleTo(object.getObjectByName(bone.name).quaternion) < 0.01, bone.name));
  });

  test(`the ${name} climbs stairs, lies limp on a rising lift, and gets up`, async () => {
    const { world, object, character, heard, hips, run } = await stage(name, false);
    const stairs = new THREE.Group();
    for (let stair = 0; stair < 4; stair++) stairs.add(new THREE.Mesh(new THREE.BoxGeometry(6, 0.1, 6).translate(0, 0.05 + 0.1 * stair, 4 + 0.35 * stair)));
    world.addCollider(stairs);
    character.moveTo({ x: 0, y: 0, z: 4 });
    run(10);
    assert(object.position.distanceTo({ x: 0, y: 0.4, z: 4 }) < 0.2 && heard.includes("footstep"), `${object.position.toArray()}`);
    character.goLimp();
    run(3);
    run(1, () => (stairs.position.y += STEP));
    run(1);
    assert(character.state === "limp" && Math.abs(hips().y - 1.55) < 0.2, `${hips().y}`);
    character.getUp();
    run(8);
    assert(character.state === "standing" && Math.abs(object.position.y - 1.4) < 0.05);
  });
}

test("far from the focus it walks the same way, and is still knocked down", async () => {
  const [near, far] = [await stage("mannequin", false), await stage("mannequin", false)];
  assert.throws(() => far.world.setFocus({ x: NaN, y: 0, z: 0 }), /focus/);
  far.world.setFocus({ x: 100, y: 0, z: 0 });
  const [exact, cheap] = [near, far].map(({ character, run }) => (character.move({ x: 0, y: 0, z: 1.3 }), run(3)));
  const error = Math.max(...exact.map((place, at) => place.distanceTo(cheap[at])));
  assert(error > 0 && error < 0.05, `${error}`);
  far.character.hit({ x: 4 * far.character.mass, y: 0, z: 0 });
  far.world.setFocus(null);
  assert(far.run(2).some((place) => place.y < 0.4));
});

test("it stops at a wall, and goes back to its own clip", async () => {
  const { world, object, character, run } = await stage("mannequin", true);
  world.addCollider(new THREE.Mesh(new THREE.BoxGeometry(6, 3, 0.4).translate(0, 1.5, 2)));
  character.moveTo({ x: 0, y: 0, z: 5 });
  run(8);
  assert(character.state === "animated" && object.position.z > 0.8 && object.position.z < 1.8, `${object.position.z}`);
});

test("an order that comes with a new place is kept, and a listener's error costs no other its news", async () => {
  const { world, object, character, heard, run } = await stage("mannequin", true);
  run(0.5);
  const forget = character.on("state", () => character.play("moonwalk"));
  object.position.x = 20;
  character.moveTo({ x: 20, y: 0, z: 2 });
  assert.throws(() => world.update(STEP), /moonwalk/);
  forget();
  run(5);
  assert(object.position.distanceTo({ x: 20, y: 0, z: 2 }) < 0.3 && heard.at(-1) === "animated");
});

test("a wrong call says why, and the world goes on", async () => {
  const { world, character, heard, run } = await stage("mannequin", false);
  assert.throws(() => character.play("atack"), /"attack"/);
  assert.throws(() => character.play("fly"), /wings/);
  assert.throws(() => character.move({ x: NaN, y: 0, z: 0 }), /finite/);
  assert.throws(() => character.hit({ x: 1e12, y: 0, z: 0 }), /impulse|push/);
  assert.throws(() => character.hit({ x: 1, y: 0, z: 0 }, { bone: "tail" }), /no bone "tail"/);
  assert.throws(() => world.addCharacter(models.dog), /`scene`/);
  assert.throws(() => world.addCharacter(new THREE.Group()), /sinew export/);
  assert.throws(() => world.update(undefined), /seconds/);
  character.play("attack");
  run(2);
  assert(heard.includes("strike"));
  character.remove();
  assert.throws(() => character.jump(), /removed/);
  world.dispose();
  assert.throws(() => world.update(STEP), /disposed/);
});

test("a removed character's memory is used again, and a step takes no more", async () => {
  const { world, run } = await stage("mannequin", false);
  const round = () => {
    const dog = world.addCharacter(clone(models.dog.scene));
    run(0.1);
    dog.remove();
  };
  const memory = (await (await import(join(folder, "node_modules/sinew-three/runtime.js"))).default()).memory;
  Array.from({ length: 5 }, round);
  const before = memory.buffer.byteLength;
  Array.from({ length: 60 }, round);
  run(60);
  assert.equal(memory.buffer.byteLength, before);
});

test("the manual's page, built by Vite, walks to a click, is knocked down and gets up", async () => {
  const script = readFileSync(join(ROOT, "docs/three.md"), "utf8").split("```js\n")[1].split("```")[0];
  assert(script.trim().split("\n").length < 30);
  writeFileSync(join(folder, "index.html"), `<link rel="icon" href="data:,"><body style="margin: 0"><script type="module">${script}</script>`);
  cpSync(join(folder, "public/mannequin.glb"), join(folder, "public/hero.glb"));
  await build({ root: folder, logLevel: "error" });
  const site = await launch(join(folder, "dist"));
  try {
    const viewer = new Viewer(await site.browser.newPage({ viewport: { width: 320, height: 240 } }));
    await viewer.page.goto(site.url);
    await viewer.titled(/standing/);
    await viewer.page.mouse.click(160, 118);
    for (const state of [/down/, /getting-up/, /standing/]) await viewer.titled(state);
    await viewer.page.mouse.click(260, 200);
    await viewer.titled(/walking/);
    assert.deepEqual(viewer.faults, []);
  } finally {
    await site.close();
  }
});

test("the site's demo runs from a plain script tag", async () => {
  const site = await launch();
  try {
    const viewer = new Viewer(await site.browser.newPage({ viewport: { width: 320, height: 200 } }));
    await viewer.page.goto(`${site.url}crowd.html`, { waitUntil: "networkidle" });
    const first = await viewer.page.screenshot();
    await viewer.frames(5);
    assert(!first.equals(await viewer.page.screenshot()), "they move");
    assert.deepEqual(viewer.faults, []);
  } finally {
    await site.close();
  }
});
