//! A run as annotated source.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use crate::{Assignment, Run};

/// A line that ran more often than twice this shows only so many of its first and last values.
const SHOWN_AT_EACH_END: usize = 8;
const LONGEST_LINE: usize = 200;

type Lines<'a> = BTreeMap<usize, Vec<&'a Assignment>>;

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<_> = self.vertices.iter().map(u32::to_string).collect();
        match &numbers[..] {
            [] => writeln!(f, "{}", self.subject)?,
            [vertex] => writeln!(f, "{}, vertex {vertex}", self.subject)?,
            _ => writeln!(f, "{}, between vertices {}", self.subject, numbers.join(", "))?,
        }
        for (place, input) in self.inputs.iter().enumerate() {
            if !self.inputs[..place]
                .iter()
                .any(|earlier| (&earlier.name, &earlier.value) == (&input.name, &input.value))
            {
                writeln!(f, "  given {input}")?;
            }
        }
        for (path, lines) in self.by_file() {
            writeln!(f, "\n  --> {}", path.display())?;
            write_file(f, &lines)?;
        }
        if self.discarded {
            writeln!(f, "\n  The pixel was then discarded.")?;
        }
        Ok(())
    }
}

impl Run {
    /// Files come in the order in which they were first reached.
    fn by_file(&self) -> Vec<(&Path, Lines<'_>)> {
        let mut files: Vec<(&Path, Lines<'_>)> = Vec::new();
        for assignment in &self.assignments {
            let path = assignment.location.path();
            let place = files.iter().position(|(known, _)| *known == path).unwrap_or_else(|| {
                files.push((path, Lines::new()));
                files.len() - 1
            });
            files[place].1.entry(assignment.location.line()).or_default().push(assignment);
        }
        files
    }
}

fn write_file(f: &mut fmt::Formatter<'_>, lines: &Lines<'_>) -> fmt::Result {
    /// Lines between two that assign are shown when there are this few.
    const CONTEXT: usize = 4;
    let mut previous = None;
    for (&number, assignments) in lines {
        let source = assignments[0].location.source();
        let text = |line: usize| -> String {
            let text = source.text()[source.line_range(line)].trim_end();
            text.chars().take(LONGEST_LINE).collect::<String>().replace('\t', "    ")
        };
        match previous.replace(number) {
            Some(previous) if number - previous <= CONTEXT + 1 => {
                (previous + 1..number).try_for_each(|line| {
                    writeln!(f, "{}", format!("{line:>5} | {}", text(line)).trim_end())
                })?;
            }
            Some(_) => writeln!(f, "  ...")?,
            None => {}
        }
        let text = text(number);
        writeln!(f, "{number:>5} | {text}")?;
        write_values(f, &text[..text.len() - text.trim_start().len()], assignments)?;
    }
    Ok(())
}

fn write_values(f: &mut fmt::Formatter<'_>, indent: &str, assignments: &[&Assignment]) -> fmt::Result {
    let hidden = SHOWN_AT_EACH_END..assignments.len().saturating_sub(SHOWN_AT_EACH_END);
    for (place, assignment) in assignments.iter().enumerate() {
        if !hidden.contains(&place) {
            writeln!(f, "      : {indent}  {assignment}")?;
        } else if place == hidden.start {
            writeln!(f, "      : {indent}  ... {} more; --format json lists them all", hidden.len())?;
        }
    }
    Ok(())
}
