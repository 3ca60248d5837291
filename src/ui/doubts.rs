//! The body plan's doubtful guesses, in the viewer's words.

use egui::{RichText, Ui};

use super::context::Context;
use super::theme;
use super::widgets::sentence;
use crate::editor::Editor;
use crate::error::plain;

/// Each as a sentence. The plan's own text ends in the flag that corrects it, and here a control does that.
pub(super) fn of(editor: &Editor) -> Vec<String> {
    let reword = |doubt: &String| {
        let (guess, flag) = doubt.split_once("; `").unwrap_or((doubt, ""));
        let remedy = match flag {
            "" => "",
            _ if flag.starts_with("--forward") => " If the arrow on the floor is wrong, turn it under Facing.",
            _ if flag.starts_with("--up") => " If that is wrong, choose its axis under Up.",
            _ if flag.starts_with("--character") => " The Check step chooses another.",
            _ => " If that is wrong, click the joint and say what it is.",
        };
        format!("{}.{remedy}", sentence(&plain(guess)))
    };
    editor.ragdoll_bodies().into_iter().flat_map(|ragdoll| &ragdoll.plan.doubts).map(reword).collect()
}

/// For a panel whose results depend on the plan: a way to the Check step, if there is anything to check there.
pub(super) fn banner(ui: &mut Ui, cx: &mut Context) {
    let doubts = of(cx.editor);
    let text = RichText::new("The body plan is partly a guess. Check it…").size(12.5).color(theme::ACCENT);
    if !doubts.is_empty() && ui.button(text).on_hover_text(doubts.join("\n")).clicked() {
        cx.show_panel("Check");
    }
}
