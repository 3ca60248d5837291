//! The chosen clip's layers and pins.

use egui::{Button, ComboBox, Key, Ui};

use crate::clip::{Clip, Layer, Mix};
use crate::editor::{ClipId, Command};
use crate::error::plain;
use crate::ui::context::Context;
use crate::ui::drawer::Drawer;
use crate::ui::panel::Panel;
use crate::ui::theme;
use crate::ui::widgets::{buttons, heading, hint, name_field, number, row, section, segments, slider};

/// A new pin lasts this many seconds on either side of now.
const PIN_REACH: f32 = 0.25;
/// Only so many pins are listed, the nearest in time.
const LISTED_PINS: usize = 12;

#[derive(Default)]
pub(super) struct LayersPanel {
    drawer: Drawer,
}

impl Panel for LayersPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        let Some(clip) = cx.editor.clip() else { return hint(ui, "Choose a clip on the timeline.") };
        stack_rows(ui, cx, clip);
        if let Some(layer) = cx.editor.layer() {
            mix_rows(ui, cx, layer);
        }
        pin_rows(ui, cx, clip);
    }

    fn has_gizmo(&self) -> bool {
        true
    }

    fn has_drawer(&self) -> bool {
        true
    }

    fn drawer(&mut self, ui: &mut Ui, cx: &mut Context) {
        self.drawer.show(ui, cx);
    }

    fn key(&mut self, cx: &mut Context, key: Key) -> bool {
        self.drawer.key(cx, key)
    }
}

fn stack_rows(ui: &mut Ui, cx: &mut Context, clip: &Clip) {
    heading(ui, "Layers: K keys the chosen one");
    let layers = clip.layers.iter().enumerate().rev().map(|(at, layer)| {
        let kind = if layer.mix.is_additive { "adds" } else { "overrides" };
        (Some(at), plain(&layer.keys.name), format!("{kind}, {:.0}%", 100.0 * layer.mix.weight))
    });
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (at, name, about) in layers.chain([(None, "The clip's own keys".to_owned(), String::new())]) {
            let button = Button::selectable(cx.editor.clock().layer == at, name).right_text(about).truncate();
            if ui.add_sized([ui.available_width(), 22.0], button).clicked() {
                cx.run(Command::ChooseLayer(at));
            }
        }
    });
    let entries = [
        ("Add layer", "For corrections: a key on it fades in and out", true),
        ("Remove", "Deletes the chosen layer", cx.editor.layer().is_some()),
        ("Merge all", "Makes the layers and the pins plain keys", clip.is_layered()),
    ];
    if let Some(pressed) = buttons(ui, &entries) {
        let name = format!("layer {}", clip.layers.len() + 1);
        cx.run([Command::AddLayer(name), Command::DeleteLayer, Command::MergeLayers][pressed].clone());
    }
    let (mask, width) = (cx.editor.selection(), ui.available_width());
    let title = if mask.is_empty() { "Lay a clip over it…" } else { "Lay a clip over the selected limb…" };
    let list = ComboBox::from_id_salt("layered clip").width(width).selected_text(title).show_ui(ui, |ui| {
        for (at, other) in cx.editor.document().clips().enumerate() {
            if ui.selectable_label(false, plain(&other.name)).clicked() {
                cx.run(Command::LayerClip(ClipId(at), mask.clone()));
            }
        }
    });
    list.response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::ComboBox, true, "Lay a clip over it"));
}

fn mix_rows(ui: &mut Ui, cx: &mut Context, layer: &Layer) {
    let (id, skeleton) =
        (("Layer's name", (cx.editor.clock().clip, cx.editor.clock().layer)), cx.editor.document().skeleton());
    if let Some(name) = row(ui, "Name", theme::TEXT, |ui| name_field(ui, id, &layer.keys.name)) {
        cx.run(Command::RenameLayer(name));
    }
    let mut mix = layer.mix.clone();
    row(ui, "Mode", theme::TEXT, |ui| segments(ui, &mut mix.is_additive, &[(true, "Additive"), (false, "Override")]));
    slider(ui, ("Weight", theme::TEXT), &mut mix.weight, 0.0..=1.0, "");
    row(ui, "Falloff", theme::TEXT, |ui| {
        let mut fades = mix.falloff.is_some();
        ui.checkbox(&mut fades, "Fades over").on_hover_text("Before each joint's first key, and after its last");
        mix.falloff = mix.falloff.or(Mix::default().falloff).filter(|_| fades);
        if let Some(falloff) = &mut mix.falloff {
            number(ui, "Falloff value", ui.available_width(), falloff, |field| {
                field.range(0.02..=10.0).speed(0.01).suffix(" s").fixed_decimals(2)
            });
        }
    });
    row(ui, "Mask", theme::TEXT, |ui| {
        let entries = [
            ("Selection", "Only the selected joints, and all below them", cx.editor.selected().is_some()),
            ("All joints", "Removes the mask", !mix.mask.is_empty()),
        ];
        buttons(ui, &entries)
            .into_iter()
            .for_each(|pressed| mix.mask = if pressed == 0 { cx.editor.selection() } else { Vec::new() });
    });
    if !mix.mask.is_empty() {
        hint(
            ui,
            &format!(
                "From {} down.",
                mix.mask.iter().map(|&joint| plain(&skeleton[joint].name)).collect::<Vec<_>>().join(", ")
            ),
        );
    }
    if mix != layer.mix {
        cx.run(Command::MixLayer(mix));
    }
}

fn pin_rows(ui: &mut Ui, cx: &mut Context, clip: &Clip) {
    heading(ui, "Pins and the floor");
    let (time, selected, skeleton) = (cx.editor.clock().time, cx.editor.selected(), cx.editor.document().skeleton());
    let entries = [
        ("Lock feet", "Finds each foot contact, and pins it", clip.seconds() > 0.0),
        ("Hold joint", "Pins the selected hand or foot where it is, around this time", selected.is_some()),
        ("Clear floor", "Adds a layer that keeps the skin above the floor", clip.seconds() > 0.0),
    ];
    let hold = selected.map(|joint| Command::Hold(joint, (time - PIN_REACH).max(0.0), time + PIN_REACH));
    if let Some(command) = buttons(ui, &entries)
        .and_then(|pressed| [Some(Command::LockFeet), hold, Some(Command::ClearFloor)][pressed].clone())
    {
        cx.run(command);
    }
    let mut listed: Vec<_> = clip.pins.iter().enumerate().collect();
    listed.sort_by(|a, b| (a.1.from - time).max(time - a.1.to).total_cmp(&(b.1.from - time).max(time - b.1.to)));
    listed.truncate(LISTED_PINS);
    listed.sort_by_key(|pin| pin.0);
    let rows = |ui: &mut Ui| {
        for &(at, pin) in &listed {
            ui.horizontal(|ui| {
                ui.add_sized([112.0, 20.0], egui::Label::new(plain(&skeleton[pin.joint].name)).truncate());
                let [mut from, mut to] = [pin.from, pin.to];
                let mut end = |name: &str, value: &mut f32, range| {
                    number(ui, &format!("Pin {at} {name}"), 58.0, value, |field| {
                        field.range(range).speed(0.01).suffix(" s").fixed_decimals(2)
                    })
                    .changed()
                };
                if end("from", &mut from, -60.0..=pin.to) | end("to", &mut to, pin.from..=3600.0) {
                    cx.run(Command::HoldRange(at, from, to));
                }
                if ui.small_button("Free").clicked() {
                    cx.run(Command::Unhold(Some(at)));
                }
            });
        }
        if buttons(ui, &[("Free all", "Removes every pin", true)]).is_some() {
            cx.run(Command::Unhold(None));
        }
    };
    if !clip.pins.is_empty() {
        ui.push_id("pins", |ui| section(ui, "The pins, and when they hold", rows));
    }
}
