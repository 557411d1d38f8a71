//! How long a designer waits for the language server after a keystroke.

#[path = "../../tests/support/language_client.rs"]
mod language_client;

use crate::measure::{median, wall_seconds};
use crate::memory::town;
use crate::report::{Target, note, ratio, time};
use crate::scenes::write_to;
use language_client::{Client, position};
use plumb::bench::Game;
use serde_json::json;

/// From sending the change to having both its completions and its messages, through the real command's pipes.
pub fn keystroke() {
    let (folder, mut files) = (tempfile::tempdir().expect("a temporary folder"), town(1000));
    write_to(folder.path(), &files);
    let (mut game, mut client) = (Game::new(&files), Client::start(folder.path()));
    client.set("level.ron", &files[0].1);
    client.messages("level.ron");
    let digit = files[0].1.rfind("strength: 1").expect("a field") + "strength: ".len();
    let [key, start, end] = [digit - 4, digit, digit + 1].map(|offset| position(&files[0].1, offset));
    let (mut reloads, mut completions, mut answers) = (Vec::new(), Vec::new(), Vec::new());
    for round in 0..60 {
        let typed = (2 + round % 8).to_string();
        files[0].1.replace_range(digit..=digit, &typed);
        reloads.push(wall_seconds(|| game.reload(&files)));
        answers.push(wall_seconds(|| {
            completions.push(wall_seconds(|| {
                client.change("level.ron", json!({ "range": { "start": start, "end": end }, "text": typed }));
                let offered = client.ask("completion", "level.ron", json!({ "position": key })).expect("an answer");
                assert!(offered["items"][0].is_object());
            }));
            client.messages("level.ron");
        }));
    }
    let what = "a keystroke in 1,000 entities, completed and checked, against the same edit's reload";
    ratio(what, [median(answers), median(reloads)], time, Target::AtMost(1.0));
    note(format!("the completions alone come after {}", time(median(completions))));
}
