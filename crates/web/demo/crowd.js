// People and dogs wander over stairs, and are knocked down by a click.

import { createWorld } from "sinew-three";
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

/** In metres: a stair's rise and tread, and how far the flight reaches to each side. */
const [RISE, TREAD, HALF_WIDTH] = [0.14, 0.36, 9];
const STAIRS = 8;
const FIGURES = 14;
/** Each has a lane of its own, this many metres wide, and walks this far up and down it. */
const [LANE, REACH] = [1.1, 4.6];
/** A blow gives a body this many metres a second. */
const BLOW = 4;
/** A press that moves more pixels than this is a drag. */
const CLICK_SLACK = 4;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
const [scene, camera, timer] = [new THREE.Scene(), new THREE.PerspectiveCamera(40), new THREE.Timer()];
const sun = new THREE.DirectionalLight("white", 2.4);
sun.position.set(-5, 9, 6);
Object.assign(sun.shadow.camera, { left: -10, right: 10, top: 10, bottom: -10 });
Object.assign(sun.shadow, { mapSize: new THREE.Vector2(2048, 2048), normalBias: 0.03 });
renderer.shadowMap.enabled = sun.castShadow = true;
scene.background = new THREE.Color("#1a1c22");
scene.fog = new THREE.Fog(scene.background, 16, 34);
camera.position.set(11, 4.6, 11);
const controls = new OrbitControls(camera, canvas);
controls.target.set(2, 0.6, 1);
controls.maxPolarAngle = 1.5;

const level = new THREE.Group();
const stone = new THREE.MeshStandardMaterial({ color: "#6b7385" });
level.add(new THREE.Mesh(new THREE.BoxGeometry(80, 1, 80).translate(0, -0.5, 0), new THREE.MeshStandardMaterial({ color: "#434957" })));
for (let stair = 0; stair < STAIRS; stair++) {
  const depth = 2 * REACH - stair * TREAD;
  level.add(new THREE.Mesh(new THREE.BoxGeometry(2 * HALF_WIDTH, RISE, depth).translate(0, (stair + 0.5) * RISE, depth / 2 - 1.7 * REACH), stone));
}
scene.add(level, sun, new THREE.HemisphereLight("#dfe8ff", "#30343c", 1.4));

const loader = new GLTFLoader();
const [world, ...models] = await Promise.all([createWorld(), loader.loadAsync("demo/mannequin.glb"), loader.loadAsync("demo/dog.glb")]);
world.addCollider(level);
const crowd = Array.from({ length: FIGURES }, (_, number) => {
  const [object, lane] = [clone(models[Number(number % 3 === 1)].scene), (number - (FIGURES - 1) / 2) * LANE];
  object.position.set(lane, 0, 1.8 + Math.random() * 2.8);
  object.rotation.y = Math.PI;
  scene.add(object);
  const character = world.addCharacter(object);
  const wander = () => character.moveTo({ x: lane, y: 0, z: (object.position.z > 0 ? -1 : 1) * REACH * (0.6 + 0.3 * Math.random()) });
  character.on("state", ({ name }) => name === "standing" && wander());
  return character;
});
scene.traverse((node) => (node.castShadow = node.receiveShadow = node instanceof THREE.Mesh || node === sun));

const pressed = new THREE.Vector2();
canvas.addEventListener("pointerdown", (event) => pressed.set(event.clientX, event.clientY));
canvas.addEventListener("click", ({ clientX, clientY }) => {
  if (pressed.distanceTo({ x: clientX, y: clientY }) > CLICK_SLACK) return;
  const caster = new THREE.Raycaster();
  caster.setFromCamera(new THREE.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight), camera);
  const [ground] = caster.intersectObject(level);
  const struck = crowd.find((character) => caster.intersectObject(character.object).length);
  struck?.hit(caster.ray.direction.setY(0).setLength(BLOW * struck.mass));
  if (struck || !ground) return;
  crowd.forEach((character, number) => character.moveTo(new THREE.Vector3().setFromCylindricalCoords(2.6, (2 * Math.PI * number) / FIGURES, 0).add(ground.point)));
});

function fit() {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
fit();
addEventListener("resize", fit);
renderer.setAnimationLoop(() => {
  world.setFocus(camera.position);
  world.update(timer.update().getDelta());
  controls.update();
  renderer.render(scene, camera);
});
