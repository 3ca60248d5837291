//! What the page does for the program. `crates/web/site/host.js` has the other side, and says what each does.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = startJob)]
    pub(crate) fn start_job(server: usize, work: usize, request: Vec<u8>, wake: wasm_bindgen::JsValue) -> u32;
    #[wasm_bindgen(js_name = jobStage)]
    pub(crate) fn job_stage(job: u32) -> String;
    #[wasm_bindgen(js_name = jobShare)]
    pub(crate) fn job_share(job: u32) -> f32;
    #[wasm_bindgen(js_name = jobReply)]
    pub(crate) fn job_reply(job: u32) -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = jobFailure)]
    pub(crate) fn job_failure(job: u32) -> Option<String>;
    #[wasm_bindgen(js_name = endJob)]
    pub(crate) fn end_job(job: u32);
    #[wasm_bindgen(js_name = reportProgress)]
    pub(crate) fn report_progress(stage: &str, share: f32);
    #[wasm_bindgen(js_name = reportPanic)]
    pub(crate) fn report_panic(message: &str);

    pub(crate) fn download(name: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = pickFiles)]
    pub(crate) fn pick_files(is_folder: bool);
    #[wasm_bindgen(js_name = fetchSample)]
    pub(crate) fn fetch_sample(name: &str);
    pub(crate) fn keep(path: &str, bytes: &[u8]);
    pub(crate) fn forget(folder: &str);
    pub(crate) fn claim(folder: &str);
    #[wasm_bindgen(js_name = newFolderName)]
    pub(crate) fn new_folder_name() -> String;
    #[wasm_bindgen(js_name = showState)]
    pub(crate) fn show_state(title: &str, is_unsaved: bool);
}
