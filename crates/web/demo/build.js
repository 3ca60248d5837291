// node build.js SITE PACKAGE: adds the demo to a site, with three.js, the package, and two exported characters.

import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [site, built] = process.argv.slice(2);
const here = (/** @type {string} */ path) => join(import.meta.dirname, path);

const viewer = await import(pathToFileURL(join(site, "viewer.js")).href);
viewer.initSync({ module: readFileSync(join(site, "viewer_bg.wasm")) });
cpSync(built, join(site, "demo/sinew-three"), { recursive: true });
for (const name of ["mannequin", "dog"]) {
  writeFileSync(join(site, `demo/${name}.glb`), viewer.ready(readFileSync(here(`../../../models/${name}.glb`))));
}
const addons = ["loaders/GLTFLoader", "controls/OrbitControls", "utils/SkeletonUtils", "utils/BufferGeometryUtils"];
for (const file of ["LICENSE", "build/three.module.js", "build/three.core.js", ...addons.map((name) => `examples/jsm/${name}.js`)]) {
  cpSync(here(`../node_modules/three/${file}`), join(site, "demo/three", file));
}
["crowd.html", "crowd.js"].forEach((file) => cpSync(here(file), join(site, file)));
