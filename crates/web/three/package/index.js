// Sinew's runtime for three.js. `index.d.ts` says what each call does.

import { Matrix4, Quaternion, Vector3 } from "three";

import PACKED from "./module.js";
import init, * as runtime from "./runtime.js";

/** @import { Mesh, Object3D, Vector3Like } from "three" */
/** @import * as Api from "./index.d.ts" */

/** Where `sinew export` puts a character's runtime data. */
const DATA_KEY = "sinewRuntime";
/** A position and a rotation are so many numbers. */
const ROW = 7;
/** A character's scale in the world may be this far from 1. */
const SCALE_TOLERANCE = 0.01;
/** The fields of `World::news`. */
const [CHARACTER, NAME, JOINT, IMPULSE, X] = [0, 1, 2, 3, 4];

const [position, rotation, scale, matrix, inverse] = [new Vector3(), new Quaternion(), new Vector3(), new Matrix4(), new Matrix4()];
const UNSCALED = new Vector3(1, 1, 1);
const event = { name: "", bone: /** @type {Object3D | null} */ (null), position: new Vector3(), impulse: 0 };
/** @type {unknown[]} */
const faults = [];

/** @type {Promise<unknown> | undefined} */
let loading;
/** @type {WebAssembly.Memory} */
let memory;
let floats = new Float32Array();

/** The module's memory. A view of it is empty once that has grown. */
function numbers() {
  return floats.length ? floats : (floats = new Float32Array(memory.buffer));
}

/** @param {string} base64 */
function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}

/** The module is in a script, so that no bundler, host or file system has a second file to find. */
async function load() {
  const stream = new Blob([bytesOf(PACKED)]).stream().pipeThrough(new DecompressionStream("gzip"));
  ({ memory } = await init({ module_or_path: await new Response(stream).arrayBuffer() }));
}

/** @type {typeof Api.createWorld} */
export async function createWorld() {
  await (loading ??= load());
  return new World();
}

/**
 * @param {Vector3Like} value
 * @param {string} what
 */
function checked(value, what) {
  if (!Number.isFinite(value?.x + value?.y + value?.z)) throw new TypeError(`${what} needs finite numbers x, y and z`);
  return value;
}

/**
 * Leaves where it is in the world in `position`, `rotation` and `scale`.
 * @param {Object3D} object
 */
function locate(object) {
  if (!object?.isObject3D) throw new TypeError("that is no Object3D; for a glTF, give its `scene`");
  object.updateWorldMatrix(true, false);
  object.matrixWorld.decompose(position, rotation, scale);
}

/**
 * @param {Float32Array} rows
 * @param {number} at
 * @param {Vector3Like} value
 */
function holds(rows, at, value) {
  return rows[at] === value.x && rows[at + 1] === value.y && rows[at + 2] === value.z;
}

/** @implements {Api.World} */
class World {
  /** @type {runtime.World | null} */
  #inner = new runtime.World();
  /** @type {Map<number, Character>} */
  #characters = new Map();
  /** @type {Map<number, Object3D>} */
  #colliders = new Map();
  /** By their data, each with how many characters use it. @type {Map<string, { model: runtime.Model, users: number }>} */
  #models = new Map();
  /** @type {string[]} */
  #names = [];

  get inner() {
    if (!this.#inner) throw new Error("the world has been disposed of");
    return this.#inner;
  }

  addFloor(height = 0) {
    if (!Number.isFinite(height)) throw new TypeError("the floor's height is not a finite number");
    return this.#collider(this.inner.add_floor(height));
  }

  /** @param {Object3D} object */
  addCollider(object) {
    locate(object);
    inverse.compose(position, rotation, UNSCALED).invert();
    object.updateWorldMatrix(false, true);
    const [points, corners, point] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([]), new Vector3()];
    object.traverse((child) => {
      const { geometry, isMesh } = /** @type {Mesh} */ (child);
      if (!isMesh) return;
      const [first, own] = [points.length / 3, geometry.getAttribute("position")];
      matrix.multiplyMatrices(inverse, child.matrixWorld);
      for (let at = 0; at < own.count; at++) points.push(...point.fromBufferAttribute(own, at).applyMatrix4(matrix));
      // A mirrored mesh has its corners the other way round.
      const order = matrix.determinant() < 0 ? [0, 2, 1] : [0, 1, 2];
      for (let at = 0; at + 2 < (geometry.index ?? own).count; at += 3) {
        corners.push(...order.map((step) => first + (geometry.index?.getX(at + step) ?? at + step)));
      }
    });
    if (!corners.length) throw new Error("a collider needs a mesh with triangles");
    const handle = this.inner.add_mesh(new Float32Array(points), new Uint32Array(corners));
    this.#colliders.set(handle, object);
    this.#move(object, handle, true);
    return this.#collider(handle);
  }

  /** @param {number} handle */
  #collider(handle) {
    return {
      remove: () => {
        this.inner.remove_collider(handle);
        this.#colliders.delete(handle);
      },
    };
  }

  /**
   * @param {Object3D} object
   * @param {number} handle
   * @param {boolean} isAtOnce
   */
  #move(object, handle, isAtOnce) {
    locate(object);
    const { x, y, z } = position;
    this.inner.move_collider(handle, isAtOnce, x, y, z, rotation.x, rotation.y, rotation.z, rotation.w);
  }

  /**
   * @param {Object3D} object
   * @param {{ animated?: boolean }} options
   */
  addCharacter(object, { animated = false } = {}) {
    locate(object);
    if (scale.distanceTo(UNSCALED) > SCALE_TOLERANCE) throw new Error("a character cannot be scaled; `sinew export --size` sets its size");
    if ([...this.#characters.values()].some((own) => own.object === object)) throw new Error("that object is a character already");
    const nodes = /** @type {Object3D[]} */ ([]);
    object.traverse((node) => nodes.push(node));
    const data = nodes.find((node) => node.userData[DATA_KEY])?.userData[DATA_KEY];
    if (!data) throw new Error("the model has no runtime data; load a .glb that `sinew export` wrote");
    const inner = this.inner;
    const known = this.#models.get(data) ?? { model: new runtime.Model(bytesOf(data)), users: 0 };
    this.#models.set(data, known);
    // A mesh may have a bone's name.
    const candidates = nodes.filter((node) => !(/** @type {Mesh} */ (node).isMesh));
    const bones = [...known.model.bones(candidates.map((node) => node.userData.name ?? node.name))].map((at) => candidates[at]);
    const handle = inner.add_character(known.model, new Float32Array([...position, ...rotation]));
    known.users++;
    const character = new Character(this, handle, { object, bones, model: known.model }, () => {
      this.#characters.delete(handle);
      if (!--known.users && this.#models.delete(data)) known.model.free();
    });
    this.#characters.set(handle, character);
    character.animated = animated;
    return character;
  }

  /** @param {Vector3Like | null} focus */
  setFocus(focus) {
    const { x, y, z } = focus === null ? position : checked(focus, "the focus");
    this.inner.set_focus(focus !== null, x, y, z);
  }

  /** @param {number} seconds */
  update(seconds) {
    if (!(seconds >= 0 && seconds < Infinity)) throw new TypeError("`update` needs the seconds since the last frame");
    const inner = this.inner;
    this.#colliders.forEach(this.#follow);
    this.#characters.forEach(Character.read);
    const count = inner.advance(seconds);
    this.#characters.forEach(Character.show);
    // A listener may dispose of the world.
    for (let at = 0; at < count && this.#inner; at++) {
      const name = inner.news(at, NAME);
      event.name = this.#names[name] ??= inner.name(name) ?? "";
      event.impulse = inner.news(at, IMPULSE);
      event.position.set(inner.news(at, X), inner.news(at, X + 1), inner.news(at, X + 2));
      this.#characters.get(inner.news(at, CHARACTER))?.tell(inner.news(at, JOINT));
    }
    if (faults.length) throw faults.splice(0)[0];
  }

  #follow = (/** @type {Object3D} */ object, /** @type {number} */ handle) => this.#move(object, handle, false);

  dispose() {
    this.#models.forEach(({ model }) => model.free());
    this.#inner?.free();
    this.#inner = null;
    [this.#models, this.#characters, this.#colliders].forEach((own) => own.clear());
  }
}

/** @implements {Api.Character} */
class Character {
  /** @type {Api.State} */
  state = "animated";
  #isAnimated = false;
  /** @type {Record<string, Set<(event: Api.CharacterEvent) => void>>} */
  #listeners = { event: new Set(), contact: new Set(), state: new Set() };
  #world;
  #handle;
  #bones;
  /** Where its rows start in the module's memory: those that the game has, and those that are shown. */
  #rows;
  #shown;
  #forget;

  /**
   * @param {World} world
   * @param {number} handle
   * @param {{ object: Object3D, bones: Object3D[], model: runtime.Model }} parts
   * @param {() => void} forget
   */
  constructor(world, handle, { object, bones, model }, forget) {
    this.#world = world;
    this.#handle = handle;
    this.#bones = bones;
    this.#forget = forget;
    this.object = object;
    this.mass = model.mass();
    this.moves = model.moves();
    this.#rows = world.inner.rows(handle) / Float32Array.BYTES_PER_ELEMENT;
    this.#shown = this.#rows + ROW * (1 + bones.length);
    // A fallen body is far from the bounds of its rest pose.
    object.traverse((node) => (node.frustumCulled = false));
  }

  get animated() {
    return this.#isAnimated;
  }

  set animated(isAnimated) {
    this.#isAnimated = Boolean(isAnimated);
  }

  /**
   * A mixer writes only what has changed. What is still as Sinew left it is therefore no news of the game's pose.
   * @param {Character} own
   */
  static read(own) {
    // The rows of a removed character are another's.
    own.#world.inner.set_animated(own.#handle, own.#isAnimated);
    const rows = numbers();
    locate(own.object);
    position.toArray(rows, own.#rows);
    rotation.toArray(rows, own.#rows + 3);
    const wasShown = rows[2 * own.#shown - own.#rows];
    for (let bone = 0, at = ROW; bone < own.#bones.length; bone++, at += ROW) {
      const { position: local, quaternion } = own.#bones[bone];
      if (!wasShown || !holds(rows, own.#shown + at, local)) local.toArray(rows, own.#rows + at);
      if (!wasShown || !holds(rows, own.#shown + at + 3, quaternion)) quaternion.toArray(rows, own.#rows + at + 3);
    }
    own.#world.inner.follow(own.#handle);
  }

  /** @param {Character} own */
  static show(own) {
    const rows = numbers();
    if (!rows[2 * own.#shown - own.#rows]) return;
    for (let bone = 0, at = own.#shown + ROW; bone < own.#bones.length; bone++, at += ROW) {
      own.#bones[bone].position.fromArray(rows, at);
      own.#bones[bone].quaternion.fromArray(rows, at + 3);
    }
    matrix.compose(position.fromArray(rows, own.#shown), rotation.fromArray(rows, own.#shown + 3), UNSCALED);
    if (own.object.parent) matrix.premultiply(inverse.copy(own.object.parent.matrixWorld).invert());
    matrix.decompose(own.object.position, own.object.quaternion, scale);
  }

  /** @param {number} joint Its number, or −1 for a new state. */
  tell(joint) {
    event.bone = joint < 0 ? null : this.#bones[joint];
    if (joint < 0) this.state = /** @type {Api.State} */ (event.name);
    this.#listeners[joint < 0 ? "state" : event.name === "contact" ? "contact" : "event"].forEach(Character.#call);
  }

  /**
   * A listener's error is thrown once all have heard.
   * @param {(event: Api.CharacterEvent) => void} listener
   */
  static #call(listener) {
    try {
      listener(event);
    } catch (error) {
      faults.push(error);
    }
  }

  /** @type {Api.Character["on"]} */
  on(kind, listener) {
    const listeners = Object.hasOwn(this.#listeners, kind) ? this.#listeners[kind] : null;
    if (!listeners || typeof listener !== "function") throw new TypeError('`on` takes "event", "contact" or "state", and a function');
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** The world's runtime, told first of where the game has just put the character. */
  get #orders() {
    Character.read(this);
    return this.#world.inner;
  }

  /** @param {Vector3Like} velocity */
  move(velocity) {
    const { x, y, z } = checked(velocity, "a velocity");
    this.#orders.steer(this.#handle, x, y, z);
  }

  /** @type {Api.Character["moveTo"]} */
  moveTo(target, speed) {
    const { x, y, z } = checked(target, "a position");
    this.#orders.go_to(this.#handle, x, y, z, speed);
  }

  /** @param {string} move */
  play(move) {
    this.#orders.play(this.#handle, String(move));
  }

  jump() {
    this.#orders.jump(this.#handle);
  }

  stop() {
    this.#orders.stop(this.#handle);
  }

  /** @type {Api.Character["hit"]} */
  hit(impulse, { bone, position: place } = {}) {
    const joint = bone === undefined ? bone : this.#bones.findIndex((own) => [own, own.name, own.userData.name].includes(bone));
    if (joint === -1) throw new Error(`the character has no bone "${typeof bone === "string" ? bone : bone?.name}"`);
    const list = (/** @type {Vector3Like} */ { x, y, z }) => [x, y, z];
    const where = place ? list(checked(place, "a position")) : [];
    this.#orders.hit(this.#handle, new Float32Array(list(checked(impulse, "an impulse"))), joint, new Float32Array(where));
  }

  goLimp() {
    this.#orders.go_limp(this.#handle);
  }

  getUp() {
    this.#orders.get_up(this.#handle);
  }

  remove() {
    this.#world.inner.remove_character(this.#handle);
    this.#forget();
  }
}
