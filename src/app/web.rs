//! The viewer on a page. `crates/web` hands these functions to the page's scripts.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use eframe::wasm_bindgen::JsValue;
use eframe::web_sys::HtmlCanvasElement;

use super::painting;
use crate::error::Result;
use crate::formats::{self, Opened};
use crate::platform::{self, disk, page};
use crate::ui::{Chooser, Workbench};

thread_local! {
    /// What the user has dropped (false) or picked (true), until the next frame.
    static ARRIVED: RefCell<Vec<(Vec<PathBuf>, bool)>> = RefCell::default();
    static CONTEXT: RefCell<Option<egui::Context>> = const { RefCell::new(None) };
}

struct Page {
    workbench: Workbench,
    /// The top folders of the files that the user has given, since the open model came.
    lots: Vec<PathBuf>,
    opened: Option<PathBuf>,
    /// The title, and whether there is unsaved work, as the page was last told.
    shown: (String, bool),
}

/// A panic stops the module, so the page must be told of it first.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| page::report_panic(&panic.to_string())));
}

/// Runs the viewer until the page is left.
pub async fn start(canvas: HtmlCanvasElement) -> std::result::Result<(), JsValue> {
    let create = |creation: &eframe::CreationContext| {
        let mut workbench = Workbench::new(Opened { document: formats::mannequin(), warnings: Vec::new() }, None);
        workbench.host =
            painting::start(creation, Chooser::Page { pick: page::pick_files, fetch: page::fetch_sample })?;
        workbench.keep_work_in(Path::new(disk::KEPT).to_owned());
        CONTEXT.set(Some(creation.egui_ctx.clone()));
        Ok(Box::new(Page { workbench, lots: Vec::new(), opened: None, shown: Default::default() })
            as Box<dyn eframe::App>)
    };
    let options = eframe::WebOptions { webgl_context_option: eframe::WebGlContextOption::WebGl2, ..Default::default() };
    eframe::WebRunner::new().start(canvas, options, Box::new(create)).await
}

/// Puts a file where the viewer can read it.
pub fn add_file(path: &str, bytes: Vec<u8>) {
    disk::add(Path::new(path), bytes);
}

/// Tells the viewer of files and folders that have been added: those that it asked for, or else a drop.
pub fn offer(paths: Vec<String>, is_asked_for: bool) {
    ARRIVED.with_borrow_mut(|arrived| arrived.push((paths.into_iter().map(PathBuf::from).collect(), is_asked_for)));
    CONTEXT.with_borrow(|context| context.iter().for_each(egui::Context::request_repaint));
}

/// A GLB as `sinew export` would write it. The site's build makes its demo's characters so, with no native program.
pub fn ready(glb: Vec<u8>) -> Result<Vec<u8>> {
    formats::export(&formats::open_bytes(glb, "model.glb")?.document, &Default::default(), "ready.glb")?;
    Ok(disk::take_written().pop().map(|file| file.1).unwrap_or_default())
}

/// Does a job in a worker.
///
/// # Safety
/// The numbers must be those that an instance of this same module started the job with.
pub unsafe fn serve(server: usize, work: usize, request: Vec<u8>) -> Result<Vec<u8>> {
    // SAFETY: as the caller promises.
    unsafe { platform::serve(server, work, request) }
}

impl Page {
    /// Once another model is open, the files that came before its own are of no more use.
    fn free_old_files(&mut self) {
        let path = self.workbench.path().map(Path::to_owned);
        if std::mem::replace(&mut self.opened, path.clone()) != path
            && let Some(own) = self.lots.iter().position(|lot| path.as_ref().is_some_and(|path| path.starts_with(lot)))
        {
            self.lots.drain(..own).for_each(|lot| disk::remove(&lot));
        }
    }
}

impl eframe::App for Page {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        for (paths, is_asked_for) in ARRIVED.take() {
            self.lots.extend(paths.first().and_then(|path| path.iter().next()).map(PathBuf::from));
            self.workbench.offer(paths, is_asked_for);
        }
        self.workbench.show(ui);
        if !self.workbench.is_busy() {
            disk::deliver().unwrap_or_else(|error| self.workbench.complain(&error));
        }
        self.free_old_files();
        let state = (self.workbench.title(), self.workbench.has_unsaved_work());
        if self.shown != state {
            page::show_state(&state.0, state.1);
            self.shown = state;
        }
    }
}
