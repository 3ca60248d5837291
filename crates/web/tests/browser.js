// Serves the built site with no special headers, and drives it in headless Chromium.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, extname, join, resolve } from "node:path";

import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const SITE = process.env.SITE ?? join(ROOT, "target/site");
const PROGRAM = process.env.SINEW ?? join(ROOT, "target/debug/sinew");
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";

/** Where things are in a window of 1280 by 720. The viewer is one canvas, so it has no elements to find. */
export const PLACES = {
  moves: [585, 15],
  export: [755, 15],
  openFile: [1040, 145],
  noMoves: [458, 54],
  troll: [1190, 360],
  /** The green button, without a timeline below it and with one. */
  onward: [1115, 665],
  onwardOverTimeline: [1115, 617],
  unity: [1118, 113],
  godot: [1056, 113],
};

/** @param {...string} words */
export function sinew(...words) {
  return execFileSync(PROGRAM, words, { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

export function scratch() {
  return mkdtempSync(join(tmpdir(), "sinew-web-"));
}

/** @param {string} folder */
export async function launch(folder = SITE) {
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? "/", "http://localhost").pathname.replace(/\/$/, "/index.html");
    try {
      const bytes = readFileSync(join(folder, path));
      response.writeHead(200, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" }).end(bytes);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", () => ready(null)));
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: [...QUIET.split(" "), "--enable-unsafe-swiftshader"] });
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { browser, url: `http://127.0.0.1:${port}/`, close: () => browser.close().finally(() => server.close()) };
}

/** One tab of the viewer. */
export class Viewer {
  /** @type {string[]} */
  requests = [];
  /** @type {string[]} */
  faults = [];

  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(120_000);
    page.context().on("request", (request) => this.requests.push(request.url()));
    page.on("pageerror", (error) => this.faults.push(String(error)));
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
  }

  /**
   * @param {Awaited<ReturnType<typeof launch>>} site
   * @param {number} deviceScaleFactor
   */
  static async open({ browser, url }, deviceScaleFactor = 1) {
    const viewer = new Viewer(await browser.newPage({ viewport: { width: 1280, height: 720 }, deviceScaleFactor }));
    await viewer.page.addInitScript(watchJobs);
    await viewer.page.goto(url);
    await viewer.titled(/Sinew$/, /^Sinew$/);
    return viewer;
  }

  /** @param {number} count */
  async frames(count = 3) {
    for (let frame = 0; frame < count; frame++) await this.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  /** Waits until no worker has a job, and the viewer has taken in the last one's result. */
  async settle() {
    do await this.frames();
    while ((await this.jobs()).some((job) => job.seconds === undefined));
    await this.frames();
  }

  /** @returns {Promise<{ seconds?: number, frames: number, isCancelled?: boolean }[]>} */
  jobs() {
    return this.page.evaluate(() => Reflect.get(globalThis, "jobs"));
  }

  /**
   * @param {RegExp} wanted
   * @param {RegExp} unwanted
   */
  async titled(wanted, unwanted = /^$/) {
    await this.page.waitForFunction(([yes, no]) => yes.test(document.title) && !no.test(document.title), [wanted, unwanted]);
    await this.frames();
  }

  /** @param {number[]} place */
  async tap([x, y]) {
    await this.page.mouse.move(x, y);
    await this.frames(2);
    await this.page.mouse.click(x, y);
  }

  /** @param {number[]} place */
  async click(place) {
    await this.tap(place);
    await this.settle();
  }

  /** @param {...string} keys */
  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.frames(2);
    }
  }

  /**
   * As the system would, so that a folder can be dropped too.
   * @param {...string} files
   */
  async drop(...files) {
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
      await session.send("Input.dispatchDragEvent", { type, x: 600, y: 300, data: { items: [], files, dragOperationsMask: 1 } });
    }
  }

  /**
   * Returns the path of the model that `action` downloads.
   * @param {() => Promise<unknown>} action
   */
  async download(action) {
    const [download] = await Promise.all([this.page.waitForEvent("download", (own) => !own.suggestedFilename().endsWith(".json")), action()]);
    const path = join(scratch(), basename(download.suggestedFilename()));
    await download.saveAs(path);
    await this.settle();
    return path;
  }
}

/** In the page: notes how long each worker's job takes, and how many frames are drawn meanwhile. */
function watchJobs() {
  /** @type {{ seconds?: number, frames: number, isCancelled?: boolean }[]} */
  const jobs = [];
  Reflect.set(globalThis, "jobs", jobs);
  const count = () => {
    jobs.filter((job) => job.seconds === undefined).forEach((job) => job.frames++);
    requestAnimationFrame(count);
  };
  count();
  globalThis.Worker = class extends Worker {
    /** @type {(isCancelled: boolean) => void} */
    end = () => {};

    /** @param {[any, any?]} given */
    postMessage(...given) {
      if (given[0].request) {
        const [job, since] = [/** @type {(typeof jobs)[0]} */ ({ frames: 0 }), performance.now()];
        jobs.push(job);
        this.end = (isCancelled) => job.seconds ?? Object.assign(job, { seconds: (performance.now() - since) / 1000, isCancelled });
        this.addEventListener("message", ({ data }) => (data.reply ?? data.failure) && this.end(false));
      }
      super.postMessage(...given);
    }

    terminate() {
      this.end(true);
      super.terminate();
    }
  };
}
