//! The fonts that are built in, and finding a system font for the letters of a model's names that those lack, such as Chinese, Japanese and Korean.

use std::collections::BTreeSet;

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{FontData, FontDefinitions, FontFamily, FontId, Ui};

use super::task::Task;
use crate::editor::Editor;

/// So many fonts are added for one set of letters at most.
const MAX_FONTS: usize = 4;

#[derive(Default)]
pub(super) struct Fonts {
    /// The revision whose names were last read, and the letters that a font has been looked for for.
    revision: Option<u64>,
    sought: BTreeSet<char>,
    task: Option<Task<Vec<(String, FontData)>>>,
}

/// Those of egui's own that the panels use. Its emoji would be a tenth of the site.
pub(crate) fn built_in_fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("text", epaint_default_fonts::UBUNTU_LIGHT), ("icons", epaint_default_fonts::EMOJI_ICON)] {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
        fonts.families.values_mut().for_each(|family| family.push(name.into()));
    }
    fonts
}

/// Few fonts that between them have as many of `letters` as any do.
fn find(mut letters: Vec<char>) -> Vec<(String, FontData)> {
    let (mut library, mut found) = (fontdb::Database::new(), Vec::new());
    library.load_system_fonts();
    while !letters.is_empty() && found.len() < MAX_FONTS {
        let known = |face: &fontdb::FaceInfo| {
            let read = |bytes: &[u8], index| {
                let face = ttf_parser::Face::parse(bytes, index).ok()?;
                Some(letters.iter().copied().filter(|&letter| face.glyph_index(letter).is_some()).collect::<Vec<_>>())
            };
            library.with_face_data(face.id, read).flatten().unwrap_or_default()
        };
        let plainness = |face: &fontdb::FaceInfo| {
            (face.weight == fontdb::Weight::NORMAL, face.post_script_name.contains("Sans"), !face.monospaced)
        };
        let best =
            library.faces().map(|face| (known(face), face)).max_by_key(|(known, face)| (known.len(), plainness(face)));
        let Some((known, face)) = best.filter(|best| !best.0.is_empty()) else { break };
        let data =
            library.with_face_data(face.id, |bytes, index| FontData { index, ..FontData::from_owned(bytes.to_vec()) });
        found.extend(data.map(|data| (face.post_script_name.clone(), data)));
        letters.retain(|letter| !known.contains(letter));
    }
    found
}

impl Fonts {
    pub fn update(&mut self, ui: &Ui, editor: &Editor) {
        if let Some(found) = self.task.as_ref().and_then(|task| task.poll(ui)) {
            for (name, data) in found.into_iter().flatten() {
                let last = |family| InsertFontFamily { family, priority: FontPriority::Lowest };
                ui.add_font(FontInsert::new(
                    &name,
                    data,
                    [FontFamily::Proportional, FontFamily::Monospace].map(last).into(),
                ));
            }
            self.task = None;
        }
        if self.task.is_some() || self.revision.replace(editor.revision()) == Some(editor.revision()) {
            return;
        }
        let (document, skeleton) = (editor.document(), editor.document().skeleton());
        let names = skeleton.nodes().map(|node| &skeleton[node].name).chain(document.clips().map(|clip| &clip.name));
        let letters = names.chain(document.parts().iter().map(|part| &part.name)).flat_map(|name| name.chars());
        let new: Vec<_> = letters.filter(|&letter| !letter.is_ascii() && self.sought.insert(letter)).collect();
        let missing: Vec<_> = new
            .into_iter()
            .filter(|&letter| !ui.fonts_mut(|fonts| fonts.has_glyph(&FontId::default(), letter)))
            .collect();
        self.task = (!missing.is_empty()).then(|| Task::brief(ui, move |_| Ok(find(missing))));
    }
}
