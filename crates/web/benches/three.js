// A step of the package in Node.js, beside the same step in native code, and beside the package `jolt-physics`.

import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";

import loadJolt from "jolt-physics";

import { ROOT, sinew } from "../tests/browser.js";
import { clone, createWorld, folder, load, PACKAGE, THREE } from "../tests/installed.js";

/** `three/examples/step.rs` has the same scene. */
const [FIGURES, STEPS, GAP, ROUNDS] = [50, 60, 4, 5];
/** The race in `docs/speed.md` finds Jolt's gaps like those of our default at so many collision steps. */
const JOLT_STEPS = 2;
const MAX_PACKAGE_KB = 400;

const gltf = await load("mannequin");
const ready = join(folder, "public/mannequin.glb");

/** In microseconds. */
function timed(/** @type {() => void} */ step) {
  const since = performance.now();
  for (let at = 0; at < STEPS; at++) step();
  return (1000 * (performance.now() - since)) / STEPS;
}

/** @param {boolean} isLimp */
async function ours(isLimp) {
  const world = await createWorld();
  world.addFloor();
  for (let number = 0; number < FIGURES; number++) {
    const object = clone(gltf.scene);
    object.position.set(GAP * number, Number(isLimp), 0);
    const character = world.addCharacter(object);
    if (isLimp) character.goLimp();
    else character.move({ x: 0, y: 0, z: 1.3 });
  }
  const time = timed(() => world.update(1 / 60));
  world.dispose();
  return time;
}

/** The same capsules, masses and limits. Its time has no reading of poses, and ours has. */
function jolt(/** @type {any} */ Jolt, /** @type {any[]} */ bodies) {
  const [settings, pairs, layers] = [new Jolt.JoltSettings(), new Jolt.ObjectLayerPairFilterTable(2), new Jolt.BroadPhaseLayerInterfaceTable(2, 2)];
  [0, 1].forEach((layer) => (pairs.EnableCollision(1, layer), layers.MapObjectToBroadPhaseLayer(layer, new Jolt.BroadPhaseLayer(layer))));
  settings.mObjectLayerPairFilter = pairs;
  settings.mBroadPhaseLayerInterface = layers;
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 2, pairs, 2);
  const world = new Jolt.JoltInterface(settings);
  const system = world.GetPhysicsSystem();
  const floor = new Jolt.BodyCreationSettings(new Jolt.BoxShape(new Jolt.Vec3(500, 1, 500)), new Jolt.RVec3(0, -1, 0), Jolt.Quat.prototype.sIdentity(), Jolt.EMotionType_Static, 0);
  floor.mFriction = 0.8;
  system.GetBodyInterface().CreateAndAddBody(floor, Jolt.EActivation_DontActivate);

  const figure = new Jolt.RagdollSettings();
  figure.mSkeleton = new Jolt.Skeleton();
  figure.mParts.resize(bodies.length);
  bodies.forEach(({ bone, parent, capsule, mass, joint }, number) => {
    const [from, to, part] = [new THREE.Vector3(...capsule.from), new THREE.Vector3(...capsule.to), figure.mParts.at(number)];
    figure.mSkeleton.AddJoint(new Jolt.JPHString(bone, bone.length), parent ?? -1);
    part.SetShape(new Jolt.CapsuleShape(Math.max(from.distanceTo(to) / 2, 0.001), capsule.radius));
    part.mPosition = new Jolt.RVec3(...from.clone().lerp(to, 0.5));
    part.mRotation = new Jolt.Quat(...new THREE.Quaternion().setFromUnitVectors(new THREE.Vector3(0, 1, 0), to.clone().sub(from).normalize()).normalize());
    Object.assign(part, { mMotionType: Jolt.EMotionType_Dynamic, mObjectLayer: 1, mFriction: 0.8 });
    part.mOverrideMassProperties = Jolt.EOverrideMassProperties_CalculateInertia;
    part.mMassPropertiesOverride.mMass = mass;
    if (parent === null) return;
    const [link, reach] = [new Jolt.SwingTwistConstraintSettings(), (/** @type {number[]} */ [low, high]) => THREE.MathUtils.degToRad(high - low) / 2];
    const axis = (/** @type {number[]} */ own) => new Jolt.Vec3(...new THREE.Vector3(...own).applyQuaternion(new THREE.Quaternion(...joint.frame)));
    link.mPosition1 = link.mPosition2 = new Jolt.RVec3(...joint.pivot);
    link.mTwistAxis1 = link.mTwistAxis2 = axis([0, 0, 1]);
    link.mPlaneAxis1 = link.mPlaneAxis2 = axis([1, 0, 0]);
    Object.assign(link, { mNormalHalfConeAngle: reach(joint.limits.x), mPlaneHalfConeAngle: reach(joint.limits.y) });
    Object.assign(link, { mTwistMinAngle: -reach(joint.limits.z), mTwistMaxAngle: reach(joint.limits.z), mMaxFrictionTorque: 0.1 * mass });
    part.mToParent = link;
  });
  figure.Stabilize();
  figure.DisableParentChildCollisions();
  for (let number = 0; number < FIGURES; number++) {
    const ragdoll = figure.CreateRagdoll(number, 0, system);
    ragdoll.AddToPhysicsSystem(Jolt.EActivation_Activate);
    for (let body = 0; body < bodies.length; body++) {
      const [id, all] = [ragdoll.GetBodyID(body), system.GetBodyInterface()];
      all.SetPosition(id, all.GetPosition(id).Add(new Jolt.Vec3(GAP * number, 1, 0)), Jolt.EActivation_Activate);
    }
  }
  system.OptimizeBroadPhase();
  const time = timed(() => world.Step(1 / 60, JOLT_STEPS));
  Jolt.destroy(world);
  return time;
}

/** @param {() => number | Promise<number>} once */
async function best(once) {
  let least = Infinity;
  for (let round = 0; round < ROUNDS; round++) least = Math.min(least, await once());
  return least;
}

const data = join(folder, "mannequin.ragdoll");
sinew("convert", ready, "-o", data);
const native = (/** @type {string} */ scene) =>
  Number(execFileSync("cargo", ["run", "--quiet", "--release", "--package", "sinew-three", "--example", "step", data, scene], { cwd: ROOT }));
const [Jolt, { bodies }] = [await loadJolt(), JSON.parse(sinew("info", ready, "--json")).ragdoll];
const [walking, falling] = [await best(() => ours(false)), await best(() => ours(true))];
console.log(`| A step of ${FIGURES} mannequins | In Node.js | Beside | Ratio |\n|---|---|---|---|`);
for (const [name, own, peer, theirs, most] of [
  ["Walking", walking, "native", await best(() => native("walking")), 2],
  ["Falling", falling, "native", await best(() => native("falling")), 2],
  ["Falling", falling, "jolt-physics", await best(() => jolt(Jolt, bodies)), 1],
]) {
  console.log(`| ${name} | ${own.toFixed(0)} µs | ${peer}, ${theirs.toFixed(0)} µs | ${(own / theirs).toFixed(2)}, ${own <= most * theirs ? "met" : "missed"} |`);
}
const kilobytes = Math.round(statSync(PACKAGE).size / 1000);
console.log(`\nThe package is ${kilobytes} kB, and the target ${MAX_PACKAGE_KB}: ${kilobytes < MAX_PACKAGE_KB ? "met" : "missed"}`);
