//! Carries out each command, and asks for whatever it needs first.

use super::actions::Action;
use super::adding::{self, Spot};
use super::catalog::{self, Choice};
use super::context::EditContext;
use super::navigation::Navigator;
use super::palette::Palette;
use super::prompt::{Prompt, Purpose};
use super::viewport::Editor;
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::level::paths;
use crate::level::write_back::free_name;
use crate::project::create_file;
use egui::{Pos2, Ui};
use std::sync::Arc;

const NEW_LEVEL: &str = r#"Level(
    version: 1,
    entities: [
        (name: "floor", position: (0, -0.5, 0), shape: Box(size: (30, 1, 30))),
        (name: "hero", on: "floor", position: (0, 0.5, 10), player: true, character: ()),
    ],
)
"#;

impl Editor {
    /// `Some` when it has added something.
    pub(super) fn show_palette(&mut self, ui: &Ui, context: &mut EditContext, frame: egui::Frame) -> Option<()> {
        let chosen = self.palette.as_mut()?.ui(ui, frame)?;
        let palette = self.palette.take().filter(|it| it.level.as_ptr() == Arc::as_ptr(&context.site().world.level))?;
        let chosen = chosen?;
        match chosen.choice {
            Choice::Entity(keys) => adding::add(context, &chosen.name, &chosen.sort, keys, palette.spot),
            Choice::Prefab(file) => adding::add_prefab(context, &chosen.name, file.as_deref(), palette.spot),
            Choice::KitPiece(root) => adding::add_from_new_kit(context, &chosen.name, &root, palette.spot),
            Choice::Level(path) => {
                let opened = context.session.open_level(&path);
                context.mind(opened).and(None)
            }
        }
    }

    pub(super) fn show_prompt(&mut self, ui: &Ui, context: &mut EditContext, frame: egui::Frame) {
        let Some(is_entered) = self.prompt.as_mut().and_then(|prompt| prompt.ui(ui, frame)) else { return };
        let Some(Prompt { purpose, text, .. }) = self.prompt.take() else { return };
        match (purpose, super::widgets::read_number(&text)) {
            _ if !is_entered => None,
            (Purpose::Rename, _) => context.rename(text.trim()),
            (Purpose::MakePrefab, _) => context.make_prefab(text.trim()),
            (Purpose::NewLevel, _) => context.file_named(text.trim()).and_then(|path| {
                context.mind(create_file(&path, NEW_LEVEL.as_bytes()))?;
                let opened = context.session.open_level(&path);
                context.mind(opened)
            }),
            (Purpose::SaveAs, _) => context.file_named(text.trim()).and_then(|path| {
                let saved = context.session.save_as(&path);
                context.mind(saved)
            }),
            (Purpose::Amount(mut grip), Some(amount)) if grip.is_of(context) => {
                grip.enter(context, amount as f32);
                Some(())
            }
            (Purpose::Amount(_), _) => context.refuse(&format!("`{text}` is not a number"), "write it like `1.5`"),
        };
    }

    /// `at` is where in the view the command was given.
    pub(super) fn act(
        &mut self,
        ui: &Ui,
        action: Action,
        context: &mut EditContext,
        at: Pos2,
        navigator: &mut Navigator,
    ) {
        if action.rearranges() {
            if context.selection.preview.recording().is_none() {
                context.selection.preview.switch = None;
                context.refresh();
            } else if action != Action::Delete {
                context.refuse::<()>("a switch cannot record that", "press Done first");
                return;
            }
        }
        let (site, lens, placed) = (context.site(), navigator.lens, context.selection.placed());
        let surface = site.surface(lens.eye(), lens.direction(at), &[]);
        let point = lens.eye() + lens.direction(at) * navigator.depth_at(&site, context.selection, at).max(12.0);
        let snap = self.toolbar.snap;
        let step = if snap.is_on { snap.metres } else { lens.fine_step(surface.map_or(point, |it| it.point)) };
        // From straight above, ahead is toward the top of the view.
        let spot = Spot { surface, point, step, ahead: lens.camera.rotation * Vec3::new(0.0, 0.5, -1.0) };
        let noun = placed.last().map(|index| site.list()[*index].noun());
        // Of one of them, if it has copies that are to be laid anew.
        let is_repeat = matches!(action, Action::Repeat(_));
        let one = placed.last().map(|at| at + usize::from(is_repeat && site.list()[*at].def.copies.is_some()));
        let width =
            one.map_or(1.0, |at| 2.0 * navigator.extents.whole(&site, at).half_extents().with_y(0.0).max_element());
        let aside = lens.camera.rotation * Vec3::X * (width + 0.5);
        let level = site.world.level.clone();
        match action {
            Action::Frame => navigator.frame(&site, context.selection),
            Action::LookFrom(side) => navigator.look_from(&site, context.selection, side),
            _ => {}
        }
        drop(site);
        let mut ask =
            |purpose, question, offer: &str| self.prompt = Some(Prompt::new(purpose, question, offer.into(), at));
        match (action, noun, Self::selected_point(context, &lens)) {
            (Action::Frame | Action::LookFrom(_), ..) => {}
            (Action::Add, ..) => self.palette = Some(Palette::new(&level, "Add…", catalog::things(&level), spot, at)),
            (Action::Open, ..) => self.palette = Some(Palette::new(&level, "Open…", catalog::levels(&level), spot, at)),
            (Action::NewLevel, ..) => ask(Purpose::NewLevel, "The new level's name", ""),
            (Action::SaveAs, ..) => ask(Purpose::SaveAs, "Save as", paths::file_name(level.path())),
            (Action::PutPlayer, ..) => _ = context.put_player(surface),
            (Action::OpenText, ..) => _ = context.open_text(),
            (Action::ShowAll, ..) => context.selection.hidden.clear(),
            (Action::UnlockAll, ..) => context.selection.locked.clear(),
            (Action::Paste, ..) => match self.pasted.take().or(self.copied.as_ref().map(|it| it.text.clone())) {
                Some(text) => _ = context.paste(&text, self.copied.as_ref(), spot, aside),
                None => _ = context.refuse::<()>("nothing has been copied here", "Ctrl+V pastes from other programs"),
            },
            (Action::Record, ..) => _ = context.stop_recording().or_else(|| context.start_recording()),
            // With nothing selected, this says so.
            (_, None, _) => _ = context.take_hold(),
            (Action::Rename, Some(noun), _) => ask(Purpose::Rename, "Name", &noun),
            (Action::MakePrefab, Some(noun), _) => {
                ask(
                    Purpose::MakePrefab,
                    "The prefab's name",
                    &free_name(&noun, |name| level.prefabs.contains_key(name)),
                );
            }
            (Action::Copy | Action::Cut, ..) => {
                self.copied = context.copy().inspect(|copied| ui.ctx().copy_text(copied.text.clone()));
                if action == Action::Cut {
                    context.delete();
                }
            }
            (Action::Delete, _, Some(point)) => _ = context.remove_point(&point),
            (Action::Delete, _, None) => _ = context.delete(),
            (Action::Duplicate, ..) => _ = context.duplicate(aside),
            (Action::Repeat(layout), ..) => _ = context.repeat(layout, aside),
            (Action::Attach, ..) => _ = context.attach_to_last("parent"),
            (Action::Carve, ..) => _ = context.attach_to_last("cuts"),
            (Action::Detach, ..) => _ = context.attach(None, "parent"),
            (Action::Drop, ..) => _ = context.drop_down(),
            (Action::Hide, ..) => context.toggle_hidden(&placed),
            (Action::Isolate, ..) => context.isolate(&placed),
            (Action::Lock, ..) => context.toggle_locked(&placed),
        }
    }
}

impl EditContext<'_> {
    /// The path of a new level beside this one.
    fn file_named(&mut self, name: &str) -> Option<String> {
        let (level, stem) = (self.session.level()?, name.strip_suffix(".ron").unwrap_or(name));
        let path = paths::join(paths::folder(level.path()), &format!("{stem}.ron"));
        let problem = if !level.assets.storage().can_change() {
            Problem::new("the built-in tour has no folder to save into", "`plumb new --tour` makes a copy that has")
        } else if stem.is_empty() || stem.starts_with('.') || stem.contains(|letter| r#"/\:*?"<>|"#.contains(letter)) {
            Problem::new(format!("`{name}` cannot be a level's name"), "use a word or two, as in `ice caves`")
        } else if level.assets.storage().read(&path).is_ok() {
            Problem::new(format!("there is a `{stem}.ron` already"), "choose another name, or open that one")
        } else {
            return Some(path);
        };
        self.mind(Err(problem))
    }
}
