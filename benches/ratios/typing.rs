//! How long a designer waits for the language server after a keystroke.

#[path = "../../tests/support/language_client.rs"]
mod language_client;

use crate::measure::{median, percentile, wall_seconds};
use crate::memory::town;
use crate::report::{Target, note, ratio, time};
use crate::scenes::write_to;
use language_client::{Client, position};
use plumb::bench::Game;
use serde_json::json;

/// A key is typed letter by letter, so most of the keystrokes leave a syntax error. Each is timed from sending the
/// change to having both its completions and its messages, through the real command's pipes.
pub fn keystroke() {
    const TYPED: &str = "glow: 2, ";
    let (folder, mut files) = (tempfile::tempdir().expect("a temporary folder"), town(1000));
    write_to(folder.path(), &files);
    let (mut game, mut client) = (Game::new(&files), Client::start(folder.path()));
    client.set("level.ron", &files[0].1);
    client.messages("level.ron");
    let (mut reloads, mut completions, mut answers) = (Vec::new(), Vec::new(), Vec::new());
    for entity in (25..1000).step_by(50) {
        let start = files[0].1.find(&format!("name: \"e{entity}\"")).expect("an entity");
        for (offset, letter) in (start..).zip(TYPED.chars()) {
            files[0].1.insert(offset, letter);
            let [before, after] = [offset, offset + 1].map(|offset| position(&files[0].1, offset));
            answers.push(wall_seconds(|| {
                completions.push(wall_seconds(|| {
                    client.change("level.ron", json!({ "range": { "start": before, "end": before }, "text": letter }));
                    client.ask("completion", "level.ron", json!({ "position": after })).expect("an answer");
                }));
                client.messages("level.ron");
            }));
        }
        assert!(client.messages("level.ron").is_empty(), "the key is whole");
        reloads.push(wall_seconds(|| game.reload(&files)));
    }
    let what = "a keystroke in 1,000 entities, completed and checked, against a reload";
    ratio(what, [median(answers.clone()), median(reloads)], time, Target::AtMost(1.0));
    let [completed, slow] = [median(completions), percentile(answers, 95)].map(time);
    note(format!("the completions alone come after {completed}, and 95 of 100 keystrokes take at most {slow}"));
}
