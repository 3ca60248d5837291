//! The functions that the site's scripts call. `crates/web/build` makes the site.
#![cfg(target_family = "wasm")]

mod libc;

use sinew::web;
use wasm_bindgen::prelude::{JsError, JsValue, wasm_bindgen};

#[wasm_bindgen(start)]
fn report_panics() {
    web::report_panics();
}

#[wasm_bindgen]
pub async fn start(canvas: web_sys::HtmlCanvasElement) -> Result<(), JsValue> {
    web::start(canvas).await
}

#[wasm_bindgen(js_name = addFile)]
pub fn add_file(path: &str, bytes: Vec<u8>) {
    web::add_file(path, bytes);
}

#[wasm_bindgen]
pub fn offer(paths: Vec<String>, is_asked_for: bool) {
    web::offer(paths, is_asked_for);
}

#[wasm_bindgen]
pub fn serve(server: usize, work: usize, request: Vec<u8>) -> Result<Vec<u8>, JsError> {
    // SAFETY: `host.js` passes the numbers on untouched, and sends the worker the very module that they came from.
    Ok(unsafe { web::serve(server, work, request) }?)
}

#[wasm_bindgen]
pub fn ready(glb: Vec<u8>) -> Result<Vec<u8>, JsError> {
    Ok(web::ready(glb)?)
}
