//! Text with right-to-left letters, put in the order in which it is seen.
//!
//! egui shapes each section of a text in the direction of its first letter, and lays the sections from left to right.
//! So lines are broken here, and each is cut into sections that have one direction.

use egui::text::{ByteIndex, LayoutJob, LayoutSection};
use egui::{Align, Color32, FontId, Painter, TextFormat};
use std::ops::Range;
use unicode_bidi::{BidiClass, ParagraphBidiInfo, bidi_class};

/// Each pair changes places in right-to-left text.
const MIRRORED: [char; 12] = ['(', ')', '[', ']', '{', '}', '<', '>', '«', '»', '‹', '›'];

/// Whether it only says which way the text round it runs, and is not drawn.
pub fn is_direction_mark(letter: char) -> bool {
    matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Wraps at `widest`. Text that reads from the right starts at the right, where other text would start at the left.
pub fn layout_job(painter: &Painter, text: String, font: FontId, widest: f32, align: Align) -> LayoutJob {
    if text.is_ascii() || !text.contains(|it| is_direction_mark(it) || is_shaped_leftward(it)) {
        return LayoutJob { halign: align, ..LayoutJob::simple(text, font, Color32::PLACEHOLDER, widest) };
    }
    let starts_at_right =
        align == Align::Min && unicode_bidi::get_base_direction(&*text) == unicode_bidi::Direction::Rtl;
    let mut job = LayoutJob { halign: if starts_at_right { Align::Max } else { align }, ..LayoutJob::default() };
    let width = |word: &str| painter.layout_no_wrap(word.into(), font.clone(), Color32::PLACEHOLDER).size().x;
    for section in sections(&text, widest, width) {
        let start = ByteIndex(job.text.len());
        job.text += &section;
        let format = TextFormat::simple(font.clone(), Color32::PLACEHOLDER);
        job.sections.push(LayoutSection::new(start..ByteIndex(job.text.len()), format));
    }
    job
}

/// Arabic's digits are among these, although a number reads from the left.
fn is_shaped_leftward(letter: char) -> bool {
    matches!(bidi_class(letter), BidiClass::R | BidiClass::AL | BidiClass::AN) || ('۰'..='۹').contains(&letter)
}

/// From left to right, with a line feed between lines.
fn sections(text: &str, widest: f32, width: impl Fn(&str) -> f32) -> Vec<String> {
    let mut sections = Vec::new();
    for paragraph in text.split('\n') {
        let info = ParagraphBidiInfo::new(paragraph, None);
        for line in lines(paragraph, widest, &width) {
            if !line.is_empty() {
                let (levels, runs) = info.visual_runs(line);
                sections.extend(
                    runs.into_iter().flat_map(|run| pieces(&paragraph[run.clone()], levels[run.start].is_rtl())),
                );
            }
            sections.push("\n".into());
        }
    }
    sections.pop();
    sections
}

/// Breaks at spaces, in the order of reading.
fn lines(paragraph: &str, widest: f32, width: impl Fn(&str) -> f32) -> Vec<Range<usize>> {
    let (mut lines, mut line, mut used) = (Vec::new(), 0..0, 0.0);
    for word in paragraph.split_inclusive(' ') {
        if used > 0.0 && used + width(word.trim_end()) > widest {
            lines.push(line.start..line.start + paragraph[line.clone()].trim_end().len());
            (line.start, used) = (line.end, 0.0);
        }
        (line.end, used) = (line.end + word.len(), used + width(word));
    }
    lines.push(line);
    lines
}

/// A run of one direction, as pieces from left to right. A right-to-left word stays whole, so that its letters join.
/// Signs and spaces stand alone, since another font may draw them.
fn pieces(run: &str, is_leftward: bool) -> Vec<String> {
    let is_in_word = |letter: char| is_shaped_leftward(letter) == is_leftward;
    let (mut pieces, mut was_in_word) = (Vec::<String>::new(), false);
    for letter in run.chars().filter(|letter| !is_direction_mark(*letter)) {
        let is_attached = matches!(bidi_class(letter), BidiClass::NSM | BidiClass::BN);
        match pieces.last_mut() {
            Some(last) if is_attached || (was_in_word && is_in_word(letter)) => last.push(letter),
            _ => {
                let mirrored = MIRRORED.iter().position(|it| is_leftward && *it == letter).map(|at| MIRRORED[at ^ 1]);
                pieces.push(mirrored.unwrap_or(letter).into());
                was_in_word = is_in_word(letter);
            }
        }
    }
    if is_leftward {
        pieces.reverse();
    }
    pieces
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_read_from_the_left_and_stand_where_a_reader_expects_them() {
        let seen = |text: &str, widest: f32| super::sections(text, widest, |word| word.chars().count() as f32);
        let [score, points] = ["النقاط", "ניקוד"];
        assert_eq!(seen(&format!("{score}: 120"), 99.0), ["120", " ", ":", score]);
        assert_eq!(seen(&format!("{score} ١٢"), 99.0), ["١", "٢", " ", score]);
        assert_eq!(seen(&format!("{points} (3)!"), 99.0), ["!", "(", "3", ")", " ", points]);
        assert_eq!(seen(&format!("Go \u{2067}{points}\u{2069}!"), 99.0), ["Go ", points, "!"]);
        assert_eq!(seen(&format!("{points} 1 {score}\n\n2"), 8.0), ["1", " ", points, "\n", score, "\n", "\n", "2"]);
    }
}
