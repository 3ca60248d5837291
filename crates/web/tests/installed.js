// The packed package, installed in an empty folder as a user would, beside two exported characters.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { ROOT, scratch, sinew, SITE } from "./browser.js";

export const PACKAGE = join(SITE, readdirSync(SITE).find((name) => name.endsWith(".tgz")) ?? "");
export const folder = scratch();

const { three } = JSON.parse(readFileSync(join(ROOT, "crates/web/package.json"), "utf8")).dependencies;
writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
execFileSync("npm", ["install", "--silent", `three@${three}`, PACKAGE], { cwd: folder });
writeFileSync(
  join(folder, "all.js"),
  `export * as THREE from "three";
   export { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
   export { clone } from "three/addons/utils/SkeletonUtils.js";
   export { createWorld } from "sinew-three";`,
);
export const { THREE, GLTFLoader, clone, createWorld } = await import(pathToFileURL(join(folder, "all.js")).href);

/**
 * Exports one of our models, with an idle, to `public/NAME.glb`, and loads that.
 * @param {string} name
 */
export function load(name) {
  const [own, ready] = [join(folder, `${name}.glb`), join(folder, `public/${name}.glb`)];
  sinew("animate", join(ROOT, `models/${name}.glb`), "--missing", "--moves", "idle", "-o", own);
  sinew("export", own, "-o", ready);
  return new GLTFLoader().parseAsync(new Uint8Array(readFileSync(ready)).buffer, "");
}
