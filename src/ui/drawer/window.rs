//! The stretch of time that the drawer shows.

use egui::{Response, Ui};

use crate::ui::context::Context;
use crate::ui::ruler::{Ruler, timeline_span};

/// In points: a row's height, the width of the names, and how near the pointer must be to a key.
pub(super) const ROW: f32 = 18.0;
pub(super) const NAMES: f32 = 195.0;
pub(super) const REACH: f32 = 6.0;
/// It shows between these many seconds.
const WIDTHS: [f32; 2] = [0.1, 4000.0];

/// The seconds that are shown, once the user has zoomed.
#[derive(Default)]
pub(super) struct Window(pub Option<[f32; 2]>);

impl Window {
    /// Ctrl and the wheel zoom about the pointer, and Shift and the wheel pan.
    pub fn ruler(&mut self, ui: &Ui, cx: &Context, response: &Response) -> Ruler {
        let rect = response.rect.with_min_x(response.rect.left() + NAMES + 6.0);
        let mut ruler = Ruler { rect, seconds: self.0.unwrap_or_else(|| [0.0, timeline_span(cx.editor)]) };
        let (zoom, wheel) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta.x));
        if let Some(pointer) = response.hover_pos().filter(|_| zoom != 1.0 || wheel != 0.0) {
            let (pivot, [from, to]) = (ruler.time(pointer.x), ruler.seconds);
            let width = ((to - from) / zoom).clamp(WIDTHS[0], WIDTHS[1]);
            let from = (pivot - (pivot - from) * width / (to - from) - wheel * width / rect.width()).max(0.0);
            ruler.seconds = [from, from + width];
            self.0 = Some(ruler.seconds);
        }
        ruler
    }
}
