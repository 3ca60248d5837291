//! The guide's third step: every move as a moving thumbnail of this very model, beside its own clips and those of other files.

mod listing;
mod others;
mod stock;
mod tiles;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Pos2, ScrollArea, TextEdit, Ui, WidgetInfo, WidgetType, vec2};
use glam::Vec3;
use others::Others;
use stock::{Item, Stock};
use tiles::{Clicked, Tile, Tiles};

use crate::bake::{MoveSet, RootMotion};
use crate::control::{MoveLibrary, Style};
use crate::document::Document;
use crate::editor::{ClipId, Command, Editor, RetargetOptions, Work};
use crate::error::{counted, plain};
use crate::formats;
use crate::platform::disk;
use crate::skeleton::Pose;
use crate::ui::context::{Context, Request};
use crate::ui::dialogs::OpenOrBorrow;
use crate::ui::panel::Panel;
use crate::ui::pointer::Drag;
use crate::ui::purpose::Purpose;
use crate::ui::scene_view::SceneView;
use crate::ui::task::Task;
use crate::ui::view_state::Manner;
use crate::ui::widgets::{
    self, buttons, heading, hint, main_button, name_field, named_row, row, section, sentence, slider,
};
use crate::ui::{actions, doubts, files, output, reading, theme};
use crate::view::Guest;

/// The speeds that the slider offers.
const TEMPOS: std::ops::RangeInclusive<f32> = 0.5..=2.0;

type Files = Vec<(PathBuf, Document)>;

#[derive(Default)]
pub(super) struct GalleryPanel {
    /// Its set is the one whose moves were last ticked, and its moves are the move files that were dropped.
    set: MoveSet,
    search: String,
    /// None until the set's moves are known.
    ticked: Option<HashSet<Item>>,
    /// The revision at which the ticked ones were last asked for. They stay ticked if that was cancelled.
    asked_at: Option<u64>,
    /// It plays in the viewport.
    chosen: Option<Item>,
    /// Those in view first.
    wanted: Vec<Item>,
    /// The clock of the model's own clips, that of the moves, which runs at their tempo, and both when one was last chosen.
    seconds: [f32; 2],
    chosen_at: [f32; 2],
    stock: Stock,
    tiles: Tiles,
    others: Others,
    /// A file that is yet to be read, or is being read.
    due: Option<(Purpose, Vec<PathBuf>)>,
    reading: Option<(Purpose, Task<Files>)>,
}

fn has_moves(folder: &Path) -> bool {
    formats::files_of(&MoveSet { libraries: vec![folder.to_owned()], ..MoveSet::default() }).is_ok()
}

impl Panel for GalleryPanel {
    fn show(&mut self, ui: &mut Ui, cx: &mut Context) {
        widgets::title(ui, "Choose its moves");
        hint(ui, "Tick those that you want. Click one to see it large.");
        doubts::banner(ui, cx);
        if let Some(error) = &self.stock.error {
            ui.colored_label(theme::ALARM, sentence(&error.to_string()));
        }
        self.manner_rows(ui, cx);
        self.chosen_rows(ui, cx);
        heading(ui, "From elsewhere");
        let entries = [
            ("Clips of a file…", "A glTF, an FBX or a BVH. You can also drop it here", true),
            ("Of a folder…", "Such files, or move files, which reload as you save them", true),
        ];
        if let Some(pressed) = buttons(ui, &entries) {
            cx.ask_for_path(if pressed == 0 { Purpose::Library } else { Purpose::LibraryFolder });
        }
        self.reading.iter().for_each(|(_, task)| widgets::progress_bar(ui, &task.progress));
        section(ui, "More options", |ui| self.option_rows(ui, cx));
    }

    fn footer(&mut self, ui: &mut Ui, cx: &mut Context) {
        let count = self.ticked.as_ref().map_or(0, HashSet::len);
        let label =
            if count == 0 { "Next: try it".to_owned() } else { format!("Add {}, and try it", counted(count, "move")) };
        if main_button(ui, &label).clicked() {
            self.add_ticked(cx);
        }
    }

    fn has_side(&self) -> bool {
        true
    }

    fn side(&mut self, ui: &mut Ui, cx: &mut Context) {
        ui.horizontal(|ui| self.search_row(ui));
        let sections = listing::sections(&self.stock, cx.editor.document(), &self.set.set, &self.search);
        if sections.is_empty() && self.stock.catalogue.is_some() {
            hint(ui, "No move or clip has those words.");
        }
        let (mut seen, mut unseen) = (Vec::from_iter(self.chosen.clone()), Vec::new());
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let gap = ui.spacing().item_spacing.x;
            let room = ui.available_width() - ui.spacing().scroll.bar_width + gap;
            let columns = (room / (tiles::MIN_WIDTH + gap)).floor().max(1.0);
            for section in &sections {
                heading(ui, &format!("{}, {}", section.title, section.items.len()));
                for row in section.items.chunks(columns as usize) {
                    ui.horizontal(|ui| {
                        for (item, name) in row {
                            let is_seen = self.tile(ui, cx, (room / columns - gap).floor(), item, name);
                            if is_seen { &mut seen } else { &mut unseen }.push(item.clone());
                        }
                    });
                }
            }
        });
        self.wanted = [seen, unseen].concat();
    }

    fn enter(&mut self, cx: &mut Context) {
        [Command::Ragdoll(false), Command::Play(false)].into_iter().for_each(|command| cx.run(command));
        cx.follow();
        if !cx.editor.document().parts().is_empty() && (!cx.view.is_prepared || cx.editor.ragdoll_bodies().is_none()) {
            cx.start_work(Work::Prepare);
        }
    }

    fn leave(&mut self, cx: &mut Context) {
        if self.asked_at.is_none() && self.ticked.as_ref().is_some_and(|ticked| !ticked.is_empty()) {
            cx.tell("The ticked moves are not in the model yet. The green button under Moves adds them");
        }
    }

    fn update(&mut self, ui: &Ui, cx: &mut Context) {
        if self.asked_at.take_if(|revision| *revision != cx.editor.revision()).is_some() {
            self.ticked = Some(HashSet::new());
        }
        self.read(ui, cx);
        if cx.editor.ragdoll_bodies().is_none() {
            return;
        }
        // The clips are made at the usual tempo, and played at the user's.
        let set = MoveSet { tempo: 1.0, travels: false, prefix: String::new(), ..self.move_set(cx) };
        let guard = set.moves.iter().filter(|name| *name == "combat-idle");
        let moves = ["idle".to_owned()].iter().chain(guard).chain(&self.set.moves).cloned().collect();
        self.stock.update(ui, cx.editor, MoveSet { moves, ..set }, self.wanted.iter());
        if let (None, Some(catalogue)) = (&self.ticked, &self.stock.catalogue) {
            let moves: Vec<_> = catalogue.lacking_of(&self.set.set).cloned().map(Item::Move).collect();
            self.chosen = self.chosen.take().or(moves.first().cloned());
            self.ticked = Some(moves.into_iter().collect());
        }
        let name = if let Some(Item::Move(name)) = &self.chosen { Some(name) } else { None };
        self.others.update(ui, self.stock.catalogue.as_ref().zip(name));
        let passed = ui.input(|input| input.stable_dt);
        self.seconds = [self.seconds[0] + passed, self.seconds[1] + passed * cx.view.manner.tempo];
        ui.request_repaint();
    }

    fn has_timeline(&self) -> bool {
        false
    }

    fn mode(&self) -> &'static str {
        "Moves"
    }

    fn advice(&self, _: &Editor) -> Option<&'static str> {
        Some(
            "A set ticks the moves that the model has no clip for. Drop a file or a folder of clips here to see those on it too.",
        )
    }

    fn poses(&self, editor: &Editor) -> Option<Vec<Pose>> {
        let item = self.chosen.as_ref()?;
        let clip = self.stock.clip(editor, item)?.ok()?;
        Some(vec![clip.pose_at(editor.document().skeleton(), tiles::time_in(clip, self.chosen_seconds(item)))])
    }

    fn guests(&self, editor: &Editor) -> Vec<Guest<'_>> {
        self.others.guests(editor, self.seconds[1] - self.chosen_at[1])
    }

    fn row(&self, _: &Editor) -> Option<Vec3> {
        self.others.row()
    }

    fn press(&mut self, _: &mut Context, _: &SceneView, _: Pos2) -> Option<Drag> {
        None
    }

    fn click(&mut self, _: &mut Context, _: &SceneView, _: Pos2) {}

    fn take_path(&mut self, cx: &mut Context, purpose: Purpose, path: PathBuf) {
        if formats::is_library_file(&path) {
            // In a browser, a file that is dropped again has another path.
            self.set.moves.retain(|known| Path::new(known).file_name() != path.file_name());
            self.set.moves.push(path.to_string_lossy().into());
        } else if disk::is_folder(&path) && has_moves(&path) {
            self.set.libraries.retain(|known| known.file_name() != path.file_name());
            self.set.libraries.push(path);
        } else {
            match reading::motion_paths(&path, cx.editor.document()) {
                Ok(paths) => self.due.get_or_insert((purpose, Vec::new())).1.extend(paths),
                Err(error) => cx.send(Request::Complain(error)),
            }
        }
    }

    fn take_drop(&mut self, cx: &mut Context, paths: &[PathBuf]) -> bool {
        let has_ending = |path: &Path, endings: &[&str]| endings.contains(&&*formats::bundle::ending(path));
        let useful: Vec<_> =
            paths.iter().filter(|path| formats::Format::of(path).is_ok() || disk::is_folder(path)).collect();
        let may_be_model = |path: &Path| match disk::is_folder(path) {
            true => !files::is_library(path) && !has_moves(path),
            false => !has_ending(path, &["bvh", "toml", "vrma"]),
        };
        match useful[..] {
            _ if useful.is_empty() || useful.iter().any(|path| has_ending(path, &["obj", "stl", "ply"])) => {
                return false;
            }
            [only] if may_be_model(only) => cx.open(OpenOrBorrow(only.clone())),
            _ => useful.into_iter().for_each(|path| self.take_path(cx, Purpose::Library, path.clone())),
        }
        true
    }
}

impl GalleryPanel {
    fn chosen_seconds(&self, item: &Item) -> f32 {
        let clock = usize::from(matches!(item, Item::Move(_)));
        self.seconds[clock] - if self.chosen.as_ref() == Some(item) { self.chosen_at[clock] } else { 0.0 }
    }

    /// Returns whether it is in view.
    fn tile(&mut self, ui: &mut Ui, cx: &mut Context, width: f32, item: &Item, name: &str) -> bool {
        let (clip, model) = (self.stock.clip(cx.editor, item), cx.editor.document());
        let (seconds, loops) = match (item, clip.and_then(Result::ok)) {
            (&Item::Borrowed(source, at), _) => (Some(self.stock.sources[source].1.clips[at].seconds()), false),
            (Item::Move(_), Some(clip)) => (Some(clip.seconds() / cx.view.manner.tempo), clip.loops == Some(true)),
            (_, clip) => (clip.map(|clip| clip.seconds()), clip.is_some_and(|clip| model.loops(clip))),
        };
        let detail =
            seconds.map_or(String::new(), |seconds| format!("{seconds:.1} s{}", if loops { ", loop" } else { "" }));
        let is_ticked =
            (!matches!(item, Item::Own(_))).then(|| self.ticked.as_ref().is_some_and(|ticked| ticked.contains(item)));
        let tile = Tile {
            item,
            name,
            clip,
            detail,
            seconds: self.chosen_seconds(item),
            is_ticked,
            is_chosen: self.chosen.as_ref() == Some(item),
        };
        let (is_seen, clicked) = self.tiles.show(ui, cx, width, tile);
        if clicked == Some(Clicked::Tick) && !self.ticked.get_or_insert_default().remove(item) {
            self.ticked.get_or_insert_default().insert(item.clone());
        }
        if clicked.is_some() {
            (self.chosen, self.chosen_at) = (Some(item.clone()), self.seconds);
        }
        is_seen
    }

    fn search_row(&mut self, ui: &mut Ui) {
        let field = ui.add(
            TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(150.0).margin(vec2(6.0, 5.0)),
        );
        field.widget_info(|| WidgetInfo::labeled(WidgetType::TextEdit, true, "Search moves"));
        let Some(catalogue) = &self.stock.catalogue else { return };
        ui.weak("Tick a set:");
        ui.spacing_mut().item_spacing.x = 2.0;
        for (name, _) in &catalogue.sets {
            let button = ui.add(egui::Button::new(sentence(&plain(name))).selected(*name == self.set.set));
            if button.on_hover_text(plain(catalogue.library.about(name).unwrap_or_default())).clicked() {
                (self.set.set, self.ticked) = (name.clone(), None);
            }
        }
        if ui.button("None").clicked() {
            self.ticked = Some(HashSet::new());
        }
    }

    fn manner_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        let usual = self.stock.catalogue.as_ref().map_or(0.0, |catalogue| catalogue.energy);
        let rows = |manner: &mut Manner| {
            manner.style = named_row(ui, "Style", manner.style, Style::ALL, Style::name).unwrap_or(manner.style);
            let mut energy = manner.energy.unwrap_or(usual);
            let shown = ui.scope(|ui| slider(ui, ("Energy", theme::TEXT), &mut energy, 0.0..=1.0, ""));
            shown.response.on_hover_text("From life-like to cartoon. At first it suits the proportions");
            manner.energy = shown.inner.then_some(energy).or(manner.energy);
            slider(ui, ("Speed", theme::TEXT), &mut manner.tempo, TEMPOS, "×");
        };
        cx.bind(|view| &mut view.manner, rows);
    }

    fn chosen_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        match (&self.chosen, &self.stock.catalogue) {
            (Some(Item::Move(name)), Some(catalogue)) => {
                heading(ui, &plain(name));
                hint(ui, &plain(catalogue.library.about(name).unwrap_or_default()));
            }
            (&Some(Item::Own(at)), _) if let Some(clip) = cx.editor.document().clips.get(at) => {
                heading(ui, "A clip of the model");
                let mut change = row(ui, "Name", theme::TEXT, |ui| name_field(ui, ("Clip's name", at), &clip.name))
                    .and_then(|name| actions::rename_clip(cx, name));
                ui.horizontal(|ui| {
                    let mut loops = cx.editor.document().loops(clip);
                    change = ui
                        .checkbox(&mut loops, "It loops")
                        .changed()
                        .then_some(Command::MarkLoop(loops))
                        .or(change.take());
                    change = buttons(ui, &[("Delete it", "Ctrl+Z brings it back", true)])
                        .map(|_| Command::DeleteClip)
                        .or(change.take());
                });
                self.chosen.take_if(|_| matches!(change, Some(Command::DeleteClip)));
                change
                    .into_iter()
                    .flat_map(|change| [Command::ChooseClip(Some(ClipId(at))), change])
                    .for_each(|command| cx.run(command));
            }
            _ => {}
        }
    }

    fn option_rows(&mut self, ui: &mut Ui, cx: &mut Context) {
        if let Some(prefix) = row(ui, "Name prefix", theme::TEXT, |ui| name_field(ui, ("Prefix", ()), &self.set.prefix))
        {
            self.set.prefix = prefix;
        }
        output::root_motion_row(ui, cx);
        ui.checkbox(&mut self.others.is_shown, "Show it on other bodies too");
        if buttons(ui, &[("Another body…", "A model to show beside this one", true)]).is_some() {
            cx.ask_for_path(Purpose::OtherBody);
        }
        self.set.libraries.retain(|folder| {
            let name = egui::Label::new(plain(&folder.display().to_string())).truncate();
            !ui.horizontal(|ui| (ui.small_button("Remove").clicked(), ui.add(name)).0).inner
        });
    }

    /// Starts to read what is due, and takes in what has been read.
    fn read(&mut self, ui: &Ui, cx: &mut Context) {
        if let Some((purpose, paths)) = self.due.take_if(|_| self.reading.is_none()) {
            let errand = match (&purpose, paths.first()) {
                (Purpose::OtherBody, Some(path)) => reading::model(path.clone(), |opened| {
                    opened.document.rig().map(|_| vec![(PathBuf::new(), opened.document)])
                }),
                _ => reading::motions(paths, usize::MAX, Ok),
            };
            self.reading = Some((purpose, Task::start(ui, errand)));
        }
        let Some(outcome) = self.reading.as_ref().and_then(|(_, task)| task.poll(ui)) else { return };
        match (self.reading.take(), outcome) {
            (_, Err(error)) => cx.send(Request::Complain(error)),
            (Some((Purpose::OtherBody, _)), Ok(read)) => read.into_iter().for_each(|(_, body)| self.others.add(body)),
            (_, Ok(read)) => {
                let first = Item::Borrowed(self.stock.sources.len(), 0);
                // A library is for browsing, but a single clip was brought to be added.
                if let (Some(ticked), [(_, only)]) = (&mut self.ticked, &read[..]) {
                    ticked.extend((only.clips.len() == 1).then(|| first.clone()));
                }
                (self.chosen, self.chosen_at) = (Some(first), self.seconds);
                self.stock.sources.extend(read.into_iter().map(|(path, source)| (path, Arc::new(source))));
            }
        }
    }

    /// The ticked moves, in the catalogue's order. Unless one of them is in the model already, they start from its own idle.
    fn move_set(&self, cx: &Context) -> MoveSet {
        let (Manner { style, energy, tempo }, catalogue) = (cx.view.manner, self.stock.catalogue.as_deref());
        let is_ticked =
            |name: &&String| self.ticked.as_ref().is_some_and(|ticked| ticked.contains(&Item::Move((*name).clone())));
        let names = catalogue.iter().flat_map(|own| own.lacking_of(&self.set.set).chain(&own.moves)).filter(is_ticked);
        let mut listed = HashSet::new();
        let names: Vec<_> = names.filter(|name| listed.insert(*name)).collect();
        let only_missing = catalogue.is_none_or(|own| names.iter().all(|name| own.lacking.contains(name)));
        let file_of = |name: &String| {
            let is_its = |path: &&String| {
                Path::new(path).file_name().and_then(|file| MoveLibrary::move_name(file.to_str()?)) == Some(name)
            };
            self.set.moves.iter().find(is_its).unwrap_or(name).clone()
        };
        let travels = matches!(cx.view.output.root_motion, Some(RootMotion::Root | RootMotion::Hips));
        let moves = names.into_iter().map(file_of).collect();
        MoveSet {
            moves,
            only_missing,
            style,
            energy,
            tempo,
            travels,
            libraries: self.set.libraries.clone(),
            prefix: self.set.prefix.clone(),
            ..MoveSet::default()
        }
    }

    /// Each is a job of its own, which the one before it starts.
    fn add_ticked(&mut self, cx: &mut Context) {
        let (set, mut requests) = (self.move_set(cx), vec![Request::ShowPanel("Try")]);
        let borrowed = |item: Item| if let Item::Borrowed(source, clip) = item { Some((source, clip)) } else { None };
        let mut clips: Vec<_> = self.ticked.iter().flatten().cloned().filter_map(borrowed).collect();
        clips.sort_unstable();
        self.asked_at = Some(cx.editor.revision());
        for (source, clip) in clips.into_iter().rev() {
            let (path, document) = &self.stock.sources[source];
            if document.clips.len() == 1 {
                let name = listing::borrowed_name(&self.stock, source, clip);
                requests.splice(..0, [Request::JoinNext, Request::Run(Command::RenameClip(name))]);
            }
            let work =
                Work::Retarget(path.clone(), Some(document.clip_key(clip)), Vec::new(), RetargetOptions::default());
            requests = vec![Request::Work(work, requests)];
        }
        if !set.moves.is_empty() {
            requests = vec![Request::Work(Work::Animate(set), requests)];
        }
        requests.into_iter().for_each(|request| cx.send(request));
    }
}
