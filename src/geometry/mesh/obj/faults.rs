//! Finds the line at fault in a file that has been refused, since `tobj` names none.

use super::statements::{for_each_statement, words};
use crate::diagnostic::Problem;
use crate::geometry::mesh::builder::is_usable_coordinate;

const KEYWORDS: [&str; 3] = ["v", "vt", "vn"];
const NOUNS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

pub fn locate(text: &str) -> Option<Problem> {
    let mut totals = [0; 3];
    for_each_statement(text, |keyword, _| {
        count(keyword, &mut totals);
        Ok(())
    })
    .ok()?;
    // A face may come before its vertices, unless a change of material does too. That is the last thing to blame.
    [Some(totals), None].into_iter().find_map(|totals| {
        let mut above = [0; 3];
        let check = |keyword: &str, rest: &str| {
            count(keyword, &mut above);
            match keyword {
                "v" => check_vertex(rest),
                "vt" | "vn" => words(rest).take(3).filter(|it| !it.contains('n')).try_for_each(check_number),
                "f" => words(rest).try_for_each(|corner| check_corner(corner, above, totals)),
                _ => Ok(()),
            }
        };
        for_each_statement(text, check).err()
    })
}

fn count(keyword: &str, counts: &mut [i64; 3]) {
    if let Some(list) = KEYWORDS.iter().position(|known| *known == keyword) {
        counts[list] += 1;
    }
}

fn check_vertex(rest: &str) -> Result<(), Problem> {
    words(rest).take(6).try_for_each(check_number)?;
    match words(rest).nth(2) {
        Some(_) => Ok(()),
        None => Err(Problem::new("a vertex needs three numbers", "if the file is cut short, export it again")),
    }
}

fn check_number(word: &str) -> Result<(), Problem> {
    let hint = match word.parse() {
        Ok(number) if is_usable_coordinate(number) => return Ok(()),
        _ if word.contains(',') => "write decimals with a point, and only spaces between numbers",
        _ => "look for stray vertices in the model, then export it again",
    };
    Err(Problem::new(format!("`{word:.40}` is not a usable coordinate"), hint))
}

fn check_corner(corner: &str, above: [i64; 3], totals: Option<[i64; 3]>) -> Result<(), Problem> {
    for (list, word) in corner.splitn(3, '/').enumerate().filter(|(list, word)| *list == 0 || !word.is_empty()) {
        let noun = NOUNS[list];
        let Ok(index) = word.parse::<i64>() else {
            let hint = "a face is written like `f 1 2 3` or `f 1/1/1 2/2/2 3/3/3`";
            return Err(Problem::new(format!("`{word:.40}` is not a {noun} number"), hint));
        };
        let length = if index > 0 { totals.unwrap_or(above)[list] } else { above[list] };
        // Faces may name normals and texture coordinates in a file that has none at all.
        if (index != 0 && index.unsigned_abs() <= length as u64) || (list > 0 && length == 0) {
            continue;
        }
        return Err(match totals {
            Some(_) => Problem::new(
                format!("a face uses {noun} {index}, but there are {length}"),
                "they are counted from 1; if the file is cut short, export it again",
            ),
            None => Problem::new(
                format!("a face uses {noun} {index} before it is defined"),
                "put the faces after the vertices",
            ),
        });
    }
    Ok(())
}
