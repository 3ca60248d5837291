//! Springy chains, ropes and capes.

use egui::Ui;

use crate::editor::{Command, Editor};
use crate::error::plain;
use crate::settings::{Drape, Physics};
use crate::skeleton::JointId;
use crate::ui::context::Context;
use crate::ui::panel::Panel;
use crate::ui::theme;
use crate::ui::widgets::{self, buttons, heading, hint, slider};

#[derive(Default)]
pub(super) struct SpringsPanel;

impl Panel for SpringsPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        heading(ui, "Springy chain");
        if cx.editor.ragdoll_bodies().is_none() {
            return hint(ui, "Springs need a skeleton. The Rig step makes one in a click.");
        }
        let mut physics = cx.editor.document().physics.clone();
        chain_rows(ui, cx, &mut physics);
        let (has_springs, clip) = (!physics.secondary.springs.is_empty(), cx.editor.clip());
        let (is_baked, can_bake) =
            (clip.is_some_and(|clip| clip.has_springs), clip.is_some_and(|clip| clip.seconds() > 0.0));
        let tip = "Engines play only keys. This adds a copy of the clip with the swing keyed in";
        if buttons(ui, &[("Bake the swing into a clip", tip, has_springs && can_bake && !is_baked)]).is_some() {
            cx.run(Command::BakeSprings(30.0));
        }
        match (has_springs, is_baked, can_bake) {
            (_, true, _) => hint(ui, "This clip has its swing baked in, so the springs leave it alone."),
            (true, _, false) => hint(ui, "Choose a clip below, and play it to see the swing."),
            _ => {}
        }
        drape_rows(ui, cx, &mut physics);
        if physics != cx.editor.document().physics {
            cx.run(Command::SetPhysics(physics));
        }
    }

    fn advice(&self, editor: &Editor) -> Option<&'static str> {
        editor
            .session()
            .is_none()
            .then_some("Select the first joint of a chain and make it springy. Then play a clip, and bake it.")
    }
}

fn chain_rows(ui: &mut Ui, cx: &mut Context, physics: &mut Physics) {
    let skeleton = cx.editor.document().skeleton.clone();
    let first = cx
        .editor
        .selected()
        .map(|joint| skeleton.ancestry(joint).find(|j| physics.secondary.springs.contains_key(j)).unwrap_or(joint));
    match first {
        None => hint(ui, "Select the first joint of a tail, an ear or a lock of hair."),
        Some(joint) => {
            widgets::title(ui, &cx.editor.document().skeleton()[joint].name);
            let mut is_springy = physics.secondary.springs.contains_key(&joint);
            ui.checkbox(&mut is_springy, "Springy, from here outward");
            let mut spring = physics.secondary.springs.remove(&joint).unwrap_or_default();
            if is_springy {
                slider(ui, ("Stiffness", theme::TEXT), &mut spring.stiffness, 0.0..=1.0, "");
                slider(ui, ("Damping", theme::TEXT), &mut spring.damping, 0.0..=1.0, "");
                slider(ui, ("Gravity", theme::TEXT), &mut spring.gravity, 0.0..=1.0, "");
                physics.secondary.springs.insert(joint, spring);
            }
        }
    }
    ui.horizontal_wrapped(|ui| {
        for &joint in physics.secondary.springs.keys().filter(|&&joint| Some(joint) != first) {
            if ui.small_button(plain(&skeleton[joint].name)).on_hover_text("Another springy chain").clicked() {
                cx.run(Command::Select(Some(joint)));
            }
        }
    });
}

/// The selected joint and its twin, or else the shoulders.
fn cape_joints(cx: &Context) -> Option<[JointId; 2]> {
    let plan = &cx.editor.ragdoll_bodies()?.plan;
    let chosen = cx.editor.selected().map(|joint| [joint, plan.twin(joint)]).filter(|[a, b]| a != b);
    chosen.or_else(|| Some([plan.arms.first()?.bones[0], plan.arms.get(1)?.bones[0]]))
}

fn drape_rows(ui: &mut Ui, cx: &mut Context, physics: &mut Physics) {
    heading(ui, "Ropes and capes");
    let (size, selected) =
        (crate::settings::real_size(physics.body.size, cx.editor.rest_bounds().size()), cx.editor.selected());
    let entries = [
        ("Hang a rope", "From the selected joint", selected.is_some()),
        ("Hang a cape", "From the shoulders, or from the selected joint and its twin", true),
    ];
    match buttons(ui, &entries) {
        Some(0) => {
            physics.secondary.drapes.extend(selected.map(|joint| Drape { joint, other: None, length: 0.45 * size }))
        }
        Some(_) => match cape_joints(cx) {
            Some([joint, other]) => {
                let (bounds, top) =
                    (cx.editor.rest_bounds(), cx.editor.document().skeleton().rest_model().position(joint));
                let length = (0.72 * (top.y - bounds.min.y) / bounds.size()).max(0.1) * size;
                physics.secondary.drapes.push(Drape { joint, other: Some(other), length });
            }
            None => cx.tell("Select a joint on one side of the body first"),
        },
        None => {}
    }
    let skeleton = cx.editor.document().skeleton();
    physics.secondary.drapes.retain_mut(|drape| {
        let label = format!(
            "{} on {}",
            if drape.other.is_some() { "Cape" } else { "Rope" },
            plain(&skeleton[drape.joint].name)
        );
        let is_removed = ui
            .horizontal(|ui| (ui.small_button("Remove").clicked(), ui.add(egui::Label::new(label).truncate())).0)
            .inner;
        slider(ui, ("Length", theme::TEXT), &mut drape.length, 0.05 * size..=1.5 * size, " m");
        !is_removed
    });
    hint(
        ui,
        "They are saved as settings, and only Sinew shows them. To hang the figure itself, click it with Rope under Physics.",
    );
}
