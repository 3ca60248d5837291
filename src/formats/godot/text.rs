//! Values as a scene file spells them.

/// A string, whatever is in it.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(super) fn listed(numbers: impl IntoIterator<Item = f32>) -> String {
    numbers.into_iter().map(|number| (number + 0.0).to_string()).collect::<Vec<_>>().join(", ")
}
