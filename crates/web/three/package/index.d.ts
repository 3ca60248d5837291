// Positions are in the world, in metres, with Y up.

import type { Object3D, Vector3Like } from "three";

export type State =
  | "animated" | "standing" | "crouching" | "walking" | "running" | "turning" | "stopping" | "jumping" | "acting"
  | "recovering" | "down" | "getting-up" | "limp";

/** The object is used again for the next event, so copy what you keep. */
export interface CharacterEvent {
  /** "footstep", "strike", "release", "take-off", "land", "contact", or for "state" the new state. */
  name: string;
  /** None for a new state. */
  bone: Object3D | null;
  position: Vector3Like;
  /** Of a contact, in newton-seconds. */
  impulse: number;
}

/** Loads the runtime the first time. The world has gravity, and nothing in it: not even a floor. */
export function createWorld(): Promise<World>;

export interface World {
  /** Level ground without end. */
  addFloor(height?: number): Collider;
  /** The triangles of all meshes in `object`, as they are now. The collider then follows `object`, and pushes what it meets. */
  addCollider(object: Object3D): Collider;
  /** `object` is the scene of a glTF that `sinew export` wrote, or a copy from `SkeletonUtils.clone`. */
  addCharacter(object: Object3D, options?: { animated?: boolean }): Character;
  /** Says where the camera is, so that characters far from it, or at ease, cost less. With `null`, as at first, none does. */
  setFocus(position: Vector3Like | null): void;
  /** Call it once in each frame, after any `AnimationMixer`. */
  update(seconds: number): void;
  /** Frees all of its memory. */
  dispose(): void;
}

export interface Collider {
  remove(): void;
}

export interface Character {
  readonly object: Object3D;
  readonly state: State;
  /** In kilograms. */
  readonly mass: number;
  /** What `play` can play. */
  readonly moves: readonly string[];
  /** Whether the game's own clips move it whenever it has nothing else to do. */
  animated: boolean;
  /** Goes at this velocity, in metres a second, until it is told otherwise. */
  move(velocity: Vector3Like): void;
  /** Goes straight there and stops. The usual speed is that of its walk. */
  moveTo(position: Vector3Like, speed?: number): void;
  /** A loop goes on until `stop`. */
  play(move: string): void;
  jump(): void;
  stop(): void;
  /** A blow in newton-seconds, on its chest unless a bone is given. It staggers, or falls and gets up. */
  hit(impulse: Vector3Like, where?: { bone?: Object3D | string; position?: Vector3Like }): void;
  /** It falls, and stays down until `getUp`. */
  goLimp(): void;
  getUp(): void;
  /** Returns a function that stops the listening. */
  on(kind: "event" | "contact" | "state", listener: (event: CharacterEvent) => void): () => void;
  /** Frees its memory, and leaves its bones as they are. */
  remove(): void;
}
