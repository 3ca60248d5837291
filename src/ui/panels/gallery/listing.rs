//! The gallery's list: what is in it, in what order, and under which names.

use std::collections::HashSet;

use super::stock::{Catalogue, Item, Stock};
use crate::document::Document;
use crate::error::plain;
use crate::ui::model::file_name;
use crate::ui::widgets::sentence;

pub(super) struct Section {
    pub title: String,
    /// Each with its name, as plain text.
    pub items: Vec<(Item, String)>,
}

/// A library of one clip a file gives them all one name, so there it is the file's.
pub(super) fn borrowed_name(stock: &Stock, source: usize, clip: usize) -> String {
    match &stock.sources[source] {
        (path, only) if only.clips.len() == 1 => path.file_stem().unwrap_or_default().to_string_lossy().into(),
        (_, several) => several.clips[clip].name.clone(),
    }
}

/// Another file's clips, the moves of `set` that the model lacks, its own clips, and all other moves. An item is listed if its
/// name, or what is said of it, has each word of `search`.
pub(super) fn sections(stock: &Stock, model: &Document, set: &str, search: &str) -> Vec<Section> {
    let (catalogue, search) = (stock.catalogue.as_deref(), search.to_lowercase());
    let of_set: Vec<_> = catalogue.iter().flat_map(|own| own.lacking_of(set)).collect();
    let listed: HashSet<_> = of_set.iter().copied().collect();
    let moves =
        |names: &mut dyn Iterator<Item = &String>| names.map(|name| (Item::Move(name.clone()), plain(name))).collect();
    let borrowed = stock
        .sources
        .iter()
        .enumerate()
        .flat_map(|(source, own)| (0..own.1.clips.len()).map(move |clip| (source, clip)));
    let from = if let [(only, _)] = &stock.sources[..] { file_name(only) } else { "other files".to_owned() };
    let all: [(String, Vec<_>); 4] = [
        (
            format!("From {from}"),
            borrowed
                .map(|(source, clip)| (Item::Borrowed(source, clip), plain(&borrowed_name(stock, source, clip))))
                .collect(),
        ),
        (format!("{} set", sentence(&plain(set))), moves(&mut of_set.into_iter())),
        (
            "In the model".to_owned(),
            model.clips().enumerate().map(|(at, clip)| (Item::Own(at), plain(&clip.name))).collect(),
        ),
        (
            "More moves".to_owned(),
            moves(&mut catalogue.iter().flat_map(|own| &own.moves).filter(|name| !listed.contains(name))),
        ),
    ];
    let is_found = |(item, name): &(Item, String)| {
        let about = match (item, catalogue) {
            (Item::Move(name), Some(Catalogue { library, .. })) => {
                format!(
                    "{} {}",
                    library.about(name).unwrap_or_default(),
                    library.other_names(name).unwrap_or_default().join(" ")
                )
            }
            _ => String::new(),
        };
        let text = format!("{name} {about}").to_lowercase();
        search.split_whitespace().all(|word| text.contains(word))
    };
    let found = all.map(|(title, items)| Section {
        title,
        items: items.into_iter().filter(|own| search.is_empty() || is_found(own)).collect(),
    });
    found.into_iter().filter(|section| !section.items.is_empty()).collect()
}
