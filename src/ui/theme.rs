//! Colours and spacing.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, Theme, Ui, vec2};

pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 168, 48);
pub(super) const ALARM: Color32 = Color32::from_rgb(255, 120, 110);
pub(super) const PHYSICS: Color32 = Color32::from_rgb(84, 214, 160);
pub(super) const TEXT: Color32 = Color32::from_rgb(214, 219, 227);
pub(super) const FAINT: Color32 = Color32::from_rgb(143, 151, 165);
pub(super) const WELL: Color32 = Color32::from_rgb(21, 23, 28);
pub(super) const LINE: Color32 = Color32::from_rgb(58, 63, 74);
/// Round a mark over the picture.
pub(super) const OUTLINE: Stroke = Stroke { width: 1.5, color: Color32::BLACK };
const PANEL: Color32 = Color32::from_rgb(33, 36, 43);
const BAR: Color32 = Color32::from_rgb(26, 28, 34);
/// Horizontal, vertical and twist: the colours of Y, X and Z, which they turn about.
pub(super) const AXES: [Color32; 3] =
    [Color32::from_rgb(128, 214, 96), Color32::from_rgb(244, 100, 104), Color32::from_rgb(96, 160, 255)];

pub(super) fn apply(ui: &mut Ui) {
    if ui.visuals().panel_fill == PANEL {
        return;
    }
    ui.set_theme(Theme::Dark);
    ui.style_mut_of(Theme::Dark, |style| {
        for (kind, size) in
            [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5), (TextStyle::Heading, 17.0)]
        {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding, spacing.interact_size) =
            (vec2(6.0, 6.0), vec2(9.0, 3.0), vec2(44.0, 23.0));
        (spacing.slider_rail_height, spacing.combo_height) = (5.0, 420.0);
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, LINE), Some(FAINT));
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (Color32::from_rgb(112, 76, 26), Stroke::new(1.0, Color32::from_rgb(255, 224, 170)));
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke.color) =
            (TEXT, Color32::from_rgb(48, 52, 62));
        for (state, grey) in [
            (&mut widgets.inactive, 52),
            (&mut widgets.open, 60),
            (&mut widgets.hovered, 68),
            (&mut widgets.active, 82),
        ] {
            let fill = Color32::from_rgb(grey, grey + 5, grey + 16);
            (state.bg_fill, state.weak_bg_fill, state.corner_radius, state.expansion) =
                (fill, fill, CornerRadius::same(4), 0.0);
        }
        (widgets.inactive.fg_stroke.color, widgets.active.bg_stroke.color) = (TEXT, ACCENT);
    });
    let style = ui.style_of(Theme::Dark);
    ui.set_style(style);
}

pub(super) fn bar() -> Frame {
    Frame::NONE.fill(BAR).inner_margin(Margin::symmetric(10, 4))
}

pub(super) fn panel() -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(10)
}

/// For what floats over the viewport.
pub(super) fn card() -> Frame {
    Frame::NONE.fill(BAR.gamma_multiply(0.9)).corner_radius(6).inner_margin(5)
}

/// For the dope sheet, which lies directly on the timeline.
pub(super) fn sheet() -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(Margin { left: 10, right: 10, top: 6, bottom: 4 })
}

pub(super) fn dialog(ui: &Ui) -> Frame {
    Frame::popup(ui.style()).inner_margin(18).corner_radius(8)
}
