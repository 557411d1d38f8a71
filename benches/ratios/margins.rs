//! How soon a jump's margin follows an edit, and what `plumb compare` adds to the tests.

use crate::measure::{median, wall_seconds};
use crate::report::{Target, note, ratio, time};
use std::process::Command;

#[cfg(not(feature = "window"))]
pub fn redrawn() {
    note("skipped: this needs the `window` feature");
}

/// Whole frames at 60 a second, from an edit of gravity to the frame that shows the new figure. On the open
/// planet the span is the same under each strength, and is measured afresh all the same.
#[cfg(feature = "window")]
pub fn redrawn() {
    use crate::editing::FRAME;
    use crate::measure::percentile;
    use crate::report::figure;
    use plumb::bench::Designer;

    fn wait_for(designer: &mut Designer, is_final: bool) -> u64 {
        for _ in 0..3600 {
            let taken = wall_seconds(|| designer.frame());
            if let Some(milliseconds) = designer.margin(is_final) {
                return milliseconds;
            }
            std::thread::sleep(std::time::Duration::from_secs_f64((FRAME - taken).max(0.0)));
        }
        panic!("no margin is shown");
    }

    let folder = tempfile::tempdir().expect("a temporary folder");
    // With nothing to clear, any moment would do. The jump is 8 m round the planet, and this is 2.5 m further.
    let hurdle = r#"(position: (0, 4.98, -8.67), rotation: (-60, 0, 0), shape: Box(size: (6, 1.6, 0.3))),"#;
    crate::scenes::write_to(folder.path(), &crate::scenes::ordinary("", hurdle));
    let mut designer = Designer::open(&folder.path().join("level.ron"), [-6.0, 30.0, -10.0].into(), true);
    designer.jump_and_rewind(90);
    wait_for(&mut designer, true);
    let (mut first, mut last) = (Vec::new(), Vec::new());
    for step in 0..20 {
        let mut shown = 0;
        first.push(wall_seconds(|| {
            designer.tune(&format!("planet.field.strength={}", 9.0 + f64::from(step) / 2.0));
            assert_eq!(designer.margin(false), None, "the old figure does not count");
            shown = wait_for(&mut designer, false);
        }));
        last.push(first[first.len() - 1] + wall_seconds(|| assert_eq!(wait_for(&mut designer, true), shown)));
    }
    let what = "from an edit to a jump's new margin, 95th percentile of 20";
    figure(what, percentile(first.clone(), 95), time, Target::AtMost(0.1));
    note(format!("median {}; trying every tick has confirmed it after {}", time(median(first)), time(median(last))));
}

/// An edit that changes nothing is the dearest, since both runs are then watched to their ends.
pub fn comparing() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let run = |program: &str, line: &str| {
        let output = Command::new(program).current_dir(folder.path()).args(line.split(' ')).output();
        output.is_ok_and(|output| output.status.success())
    };
    let plumb = |line: &str| wall_seconds(|| assert!(run(env!("CARGO_BIN_EXE_plumb"), line), "plumb {line} failed"));
    plumb("new . --tour");
    let commit = "-c user.name=a -c user.email=a@example.com commit -m first";
    if !["init", "add .", commit].iter().all(|line| run("git", line)) {
        return note("skipped: this needs git");
    }
    let rounds = [(); 5]
        .map(|()| [plumb("compare levels/examples --no-margins --jobs 1"), plumb("test levels/examples --jobs 1")]);
    let costs = [0, 1].map(|side| median(rounds.iter().map(|round| round[side]).collect()));
    ratio("`plumb compare --no-margins` on the examples / `plumb test`", costs, time, Target::AtMost(2.5));
}
