//! The node `SinewCharacter`, for Godot. `docs/godot.md` is its manual.

mod convert;
mod level;
mod live;
mod modifier;
mod node;
mod proxies;
mod shapes;
mod stage;

use godot::prelude::{ExtensionLibrary, gdextension};

struct Sinew;

// SAFETY: nothing else in the library is an extension's entry point.
#[gdextension]
unsafe impl ExtensionLibrary for Sinew {}
