use super::folder::folder_name;
use super::*;
use crate::geometry::Vec3;
use crate::script::Data;
use proptest::prelude::*;
use std::fs;

fn holding(key: &str, value: Data) -> Saved {
    Saved::new(Data::Table(vec![(Data::Text(key.into()), value)])).unwrap()
}

fn stars(count: f64) -> Saved {
    holding("stars", Data::Number(count))
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name != "progress.lock");
    names.sort();
    names
}

#[test]
fn format_1_is_read_and_written() {
    let place = tempfile::tempdir().unwrap();
    let text = "{\n  \"version\": 1,\n  \"saved\": {\n    \"stars\": 3\n  }\n}\n";
    fs::write(place.path().join(FILE), text).unwrap();
    let (mut progress, saved) = Progress::open(Ok(place.path().into()));
    progress.finish(Some(stars(4.0)));
    assert_eq!((saved, progress.warnings), (stars(3.0), vec![]));
    assert_eq!(fs::read_to_string(place.path().join(FILE)).unwrap(), text.replace('3', "4"));
    assert_eq!(names_in(place.path()), [FILE]);
}

#[test]
fn a_game_that_saves_nothing_leaves_nothing() {
    let place = tempfile::tempdir().unwrap();
    let (mut progress, saved) = Progress::open(Ok(place.path().join("game")));
    progress.finish(Some(saved));
    assert!(names_in(place.path()).is_empty());
}

#[test]
fn each_damaged_file_is_set_aside_under_its_own_name() {
    let place = tempfile::tempdir().unwrap();
    let deep = "[".repeat(100_000);
    let damaged = [
        ("", "EOF"),
        ("{\"version\": 1, \"saved\": {\"sta", "line 1"),
        ("\0\0\0\0", "line 1"),
        ("{\"saved\": {}}", "no `version`"),
        ("{\"version\": 1, \"saved\": 3}", "no table"),
        ("{\"version\": 1, \"saved\": {\"at\": {\"$vector\": [1]}}}", "$vector"),
        ("{\"version\": 2, \"saved\": {}}", "format 2"),
        (&deep, "recursion"),
    ];
    for (number, (text, reason)) in (1..).zip(damaged) {
        fs::write(place.path().join(FILE), text).unwrap();
        let (mut progress, saved) = Progress::open(Ok(place.path().into()));
        let (kept, warnings) = (format!("progress.damaged-{number}.json"), &progress.warnings);
        assert!(warnings[0].message.contains(reason) && warnings[0].hint.contains(&kept), "{warnings:?}");
        assert_eq!(saved, Saved::default());
        progress.finish(Some(stars(1.0)));
        assert_eq!(fs::read_to_string(place.path().join(kept)).unwrap(), text);
    }
}

#[test]
fn an_edit_by_hand_is_taken_up_and_a_bad_one_is_never_overwritten() {
    let place = tempfile::tempdir().unwrap();
    let (mut store, file) = (Progress::store(place.path()), place.path().join(FILE));
    store.sync(stars(1.0));
    fs::write(&file, "\u{feff}{ \"version\": 1,\r\n \"saved\": { \"stars\": 9 } }").unwrap();
    assert_eq!(store.sync(stars(1.0)), stars(9.0));

    fs::write(&file, "{ oops").unwrap();
    assert_eq!([store.sync(stars(9.0)), store.sync(stars(9.0))], [stars(9.0), stars(9.0)]);
    assert_eq!((store.warnings.len(), names_in(place.path())), (1, vec![FILE.into()]));
    store.sync(stars(10.0));
    assert_eq!(fs::read_to_string(place.path().join("progress.damaged-1.json")).unwrap(), "{ oops");
    assert_eq!(store.read(), Ok(stars(10.0)));
}

#[test]
fn a_file_that_goes_missing_is_written_again_and_one_that_is_cleared_is_not() {
    let place = tempfile::tempdir().unwrap();
    let mut store = Progress::store(place.path());
    store.sync(stars(10.0));
    fs::remove_file(store.path()).unwrap();
    assert_eq!((store.sync(stars(10.0)), store.read()), (stars(10.0), Ok(stars(10.0))));
    Progress::store(place.path()).clear().unwrap();
    assert_eq!(store.sync(stars(10.0)), Saved::default());
}

fn json(text: &str) -> Saved {
    Saved::from_json(&serde_json::from_str(text).unwrap()).unwrap()
}

#[test]
fn changes_from_two_sides_are_joined() {
    for [base, game, file, expected] in [
        [r#"{"a":1}"#, r#"{"a":1,"b":2}"#, r#"{"c":3}"#, r#"{"b":2,"c":3}"#],
        ["{}", r#"{"s":{"moon":true}}"#, r#"{"s":{"reef":true}}"#, r#"{"s":{"moon":true,"reef":true}}"#],
        ["{}", r#"{"s":["moon"]}"#, r#"{"s":["reef"]}"#, r#"{"s":["reef","moon"]}"#],
        [r#"{"s":[1]}"#, r#"{"s":[1,2,3]}"#, r#"{"s":[1,3,4]}"#, r#"{"s":[1,3,4,2]}"#],
        [r#"{"s":[0,0]}"#, r#"{"s":[7,0]}"#, r#"{"s":[0,9]}"#, r#"{"s":[7,9]}"#],
        [r#"{"n":40,"time":30}"#, r#"{"n":42,"time":28}"#, r#"{"n":41,"time":27}"#, r#"{"n":42,"time":27}"#],
        ["{}", r#"{"n":0,"s":[0,0]}"#, r#"{"n":40,"s":[5,3]}"#, r#"{"n":40,"s":[5,3]}"#],
    ] {
        assert_eq!(merged(&json(base), &json(game), &json(file)).to_json(), json(expected).to_json(), "{game}");
    }
}

#[test]
fn two_copies_of_a_game_keep_all_that_either_picks_up() {
    let place = tempfile::tempdir().unwrap();
    let play = |copy: &str| {
        let (mut progress, mut saved) = Progress::open(Ok(place.path().into()));
        for number in 0..30 {
            let mut table = saved.to_json();
            table[format!("{copy}{number}")] = true.into();
            saved = Saved::from_json(&table).unwrap();
            progress.last_sync -= SYNC_EVERY;
            saved = progress.sync(saved.clone()).unwrap_or(saved);
            std::thread::sleep(Duration::from_millis(2));
        }
        progress.finish(Some(saved));
    };
    std::thread::scope(|scope| drop(["a", "b"].map(|copy| scope.spawn(move || play(copy)))));
    assert_eq!(Progress::store(place.path()).read().unwrap().to_json().as_object().unwrap().len(), 60);
}

/// A folder in the file's place cannot be read, even by root.
#[test]
fn nothing_is_lost_or_set_aside_while_the_file_cannot_be_read() {
    let place = tempfile::tempdir().unwrap();
    let (file, away) = (place.path().join(FILE), place.path().join("away"));
    let block = || fs::rename(&file, &away).and_then(|()| fs::create_dir(&file)).unwrap();
    let unblock = || fs::remove_dir(&file).and_then(|()| fs::rename(&away, &file)).unwrap();
    let mut store = Progress::store(place.path());
    store.sync(stars(40.0));
    block();
    assert_eq!(store.sync(stars(41.0)), stars(41.0));
    unblock();
    assert_eq!((store.sync(stars(41.0)), store.read()), (stars(41.0), Ok(stars(41.0))));

    // From the launch of one run to its end.
    block();
    let (mut progress, saved) = Progress::open(Ok(place.path().into()));
    assert!(saved.is_empty() && progress.warnings[0].hint.contains("left as it is"));
    progress.finish(Some(json(r#"{"stars":0,"hat":true}"#)));
    unblock();
    assert_eq!(Progress::open(Ok(place.path().into())).1.to_json(), json(r#"{"stars":41,"hat":true}"#).to_json());
    assert_eq!(names_in(place.path()), [FILE]);
}

#[test]
fn a_write_that_fails_is_reported_once_and_tried_again() {
    let place = tempfile::tempdir().unwrap();
    let folder = place.path().join("game");
    fs::write(&folder, "a file where the folder should go").unwrap();
    let mut store = Progress::store(&folder);
    store.sync(stars(1.0));
    store.sync(stars(1.0));
    fs::remove_file(&folder).unwrap();
    store.sync(stars(1.0));
    assert!(matches!(&store.warnings[..], [only] if only.message.contains("cannot write")));
    assert_eq!(store.read(), Ok(stars(1.0)));
}

/// What a reader finds at some moment is what a kill at that moment would leave.
#[test]
fn the_file_is_whole_at_every_moment() {
    let place = tempfile::tempdir().unwrap();
    let long = |count: u32| holding("text", Data::Text(count.to_string().repeat(50_000)));
    let (mut writer, reader) = (Progress::store(place.path()), Progress::store(place.path()));
    writer.sync(long(0));
    let writing = std::thread::spawn(move || (1..10).for_each(|count| drop(writer.sync(long(count)))));
    while !writing.is_finished() {
        // Windows refuses to open a file at the moment when it is replaced.
        let whole = fs::read(reader.path()).map(|bytes| bytes.len() > 50_000 && bytes.ends_with(b"}\n"));
        assert!(whole.unwrap_or(cfg!(windows)));
    }
}

#[test]
fn folders_keep_their_names_from_release_to_release() {
    // These are the published FNV-1a hashes of "", "a" and "foobar".
    assert_eq!(["", "a", "foobar"].map(folder_name), ["game-811c9dc5", "a-e40c292c", "foobar-bf9cf968"]);
    assert_eq!(folder_name("my-game-3f9a1c"), "my-game-3f9a1c");
}

fn any_data() -> impl Strategy<Value = Data> {
    let number = prop_oneof![prop::num::f64::ANY, (-9..9).prop_map(f64::from)];
    let vector = prop::array::uniform3(prop::num::f32::ANY).prop_map(|it| Data::Vector(Vec3::from_array(it)));
    let text = r#"[$a"\\\r\n\x00é😀]{0,4}|\$vector|\$pairs"#.prop_map(Data::Text);
    let leaf = prop_oneof![any::<bool>().prop_map(Data::Bool), number.prop_map(Data::Number), text, vector];
    leaf.prop_recursive(3, 30, 4, |part| {
        let key = prop_oneof![(1..4).prop_map(|it| Data::Number(f64::from(it))), "[$a]{1,2}".prop_map(Data::Text)];
        prop::collection::vec((key, part), 0..4).prop_map(|mut entries| {
            entries.sort_by_key(|(key, _)| format!("{key:?}"));
            entries.dedup_by_key(|(key, _)| key.clone());
            Data::Table(entries)
        })
    })
}

proptest! {
    #![proptest_config(crate::tests::seeded(256))]

    #[test]
    fn any_data_comes_back_as_it_was(data in any_data()) {
        let saved = holding("it", data);
        let back = Saved::from_json(&serde_json::from_str(&saved.to_json().to_string()).unwrap()).unwrap();
        prop_assert_eq!(format!("{:?}", back.data()), format!("{:?}", saved.data()));
    }

    #[test]
    fn no_id_leads_out_of_the_folder(id in r"(\.\.|/|\\|C:|~|CON|nul|\x00| |-|é|a{60}){0,6}") {
        let name = folder_name(&id);
        prop_assert!(name.len() < 64 && name.contains('-') && !name.starts_with('-'));
        prop_assert!(name.bytes().all(|byte| byte == b'-' || byte.is_ascii_lowercase() || byte.is_ascii_digit()));
    }
}

#[test]
fn a_run_with_progress_and_menus_rewinds_replays_and_becomes_a_test() {
    use crate::project::{Disk, Session, path_text};
    use crate::runtime::recording::Playback;
    use crate::runtime::{Entry, HISTORY_BUDGET};
    let place = tempfile::tempdir().unwrap();
    let script = "return { on_start = function(self) self:menu('shop', { 'hat', 'cape' }) end,
        on_menu = function(self, _, item, index)
            self.saved.stars = self.saved.stars - index
            self.state.left, self.state.bought = self.saved.stars, item
        end }";
    fs::write(place.path().join("shop.lua"), script).unwrap();
    fs::write(place.path().join("shop.ron"), "Level(script: \"shop.lua\")").unwrap();
    let (assets, level) =
        (crate::level::Assets::new(std::sync::Arc::new(Disk)), path_text(&place.path().join("shop.ron")));
    let mut session = Session::launch(assets.clone(), &level, Vec::new(), stars(5.0));
    session.keep_history(HISTORY_BUDGET);
    session.record(None).unwrap();
    let mut play = |from: u64, entries: Vec<Entry>| {
        session.seek(from);
        session.resume(false);
        for entry in entries {
            session.tick();
            session.submit(entry).unwrap();
        }
        session.tick();
        session.runtime.as_ref().unwrap().scripts.saved()
    };
    let choose = |item| Entry::Menu { item, is_chosen: true };
    assert_eq!(play(0, vec![Entry::Saved(stars(9.0)), choose(0)]), stars(8.0));
    assert_eq!(play(0, vec![choose(1)]), stars(3.0));

    let (mut playback, mut runtime, _) = Playback::start(&assets, session.recording().unwrap()).unwrap();
    assert_eq!(std::iter::repeat_with(|| playback.advance(&mut runtime)).flatten().next(), Some(Ok(())));
    assert_eq!(runtime.scripts.saved(), stars(3.0));
    let test =
        crate::testing::capture::Capture::of(&mut session).unwrap().to_test(&format!("{level}.test.lua")).unwrap();
    for line in ["t:relaunch({ [\"stars\"] = 5 })", "t:select(2, true)", "t:equal(level.state.left, 3)"] {
        assert!(test.text.contains(line), "{}", test.text);
    }
}
