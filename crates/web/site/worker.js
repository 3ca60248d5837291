// Does one long job. Its first message is the compiled module, and its second the job.

import { isOutOfMemory, lastPanic, OUT_OF_MEMORY } from "./faults.js";
import { initSync, serve } from "./viewer.js";

onmessage = ({ data }) => {
  try {
    if (data instanceof WebAssembly.Module) return void initSync({ module: data });
    const reply = serve(data.server, data.work, data.request);
    postMessage({ reply }, { transfer: [reply.buffer] });
  } catch (error) {
    postMessage({ failure: isOutOfMemory(error) ? OUT_OF_MEMORY : `the work stopped: ${lastPanic() || error}` });
  }
};
