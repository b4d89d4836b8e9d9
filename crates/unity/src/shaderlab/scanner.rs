use std::ops::Range;
use std::sync::Arc;

use shadeloom_source::{Diagnostic, Location, Source};

pub type Parsed<T> = Result<T, Diagnostic>;

/// Reads ShaderLab's words, strings and punctuation. It always stands at the start of one.
pub struct Scanner<'s> {
    source: &'s Arc<Source>,
    at: usize,
    last: Range<usize>,
}

fn is_word_part(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.')
}

/// The length of the comment that `text` starts with, if it starts with one.
pub fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        Some(text.find('\n').unwrap_or(text.len()))
    } else {
        text.strip_prefix("/*").map(|inside| inside.find("*/").map_or(text.len(), |end| end + 4))
    }
}

impl<'s> Scanner<'s> {
    pub fn new(source: &'s Arc<Source>) -> Self {
        let mut scanner = Self { source, at: 0, last: 0..0 };
        scanner.advance(0);
        scanner
    }

    fn rest(&self) -> &'s str {
        &self.source.text()[self.at..]
    }

    fn advance(&mut self, length: usize) -> &'s str {
        let taken = &self.rest()[..length];
        self.last = self.at..self.at + length;
        self.at += length;
        loop {
            let rest =
                self.rest().trim_start_matches(|space: char| space.is_whitespace() || space == '\u{feff}');
            self.at = self.source.text().len() - rest.len();
            match comment_length(rest) {
                Some(length) => self.at += length,
                None => return taken,
            }
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    /// The next word, or nothing if something else comes next.
    pub fn peek_word(&self) -> &'s str {
        let rest = self.rest();
        &rest[..rest.find(|letter| !is_word_part(letter)).unwrap_or(rest.len())]
    }

    pub fn is_at(&self, mark: char) -> bool {
        self.rest().starts_with(mark)
    }

    pub fn is_at_number(&self) -> bool {
        self.rest().starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '+' | '.'))
    }

    /// Where the last thing read stands.
    pub fn location(&self) -> Location {
        self.source.location(self.last.clone())
    }

    /// An error at the last thing read.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error("shaderlab", message).at(self.location())
    }

    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let Some(next) = self.rest().chars().next() else {
            return self.error(format!("expected {wanted} after this, but the file ends"));
        };
        let found = self.source.location(self.at..self.at + self.peek_word().len().max(next.len_utf8()));
        Diagnostic::error("shaderlab", format!("expected {wanted}, found `{}`", found.text())).at(found)
    }

    pub fn eat(&mut self, mark: char) -> bool {
        let is_there = self.is_at(mark);
        if is_there {
            self.advance(1);
        }
        is_there
    }

    pub fn expect(&mut self, mark: char) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let is_there = self.peek_word().eq_ignore_ascii_case(keyword);
        if is_there {
            self.advance(keyword.len());
        }
        is_there
    }

    pub fn word(&mut self, wanted: &str) -> Parsed<&'s str> {
        match self.peek_word().len() {
            0 => Err(self.expected(wanted)),
            length => Ok(self.advance(length)),
        }
    }

    pub fn string(&mut self) -> Parsed<&'s str> {
        let inside = self.rest().strip_prefix('"').ok_or_else(|| self.expected("a string in quotes"))?;
        match inside.find(['"', '\n']).filter(|&end| inside[end..].starts_with('"')) {
            Some(end) => Ok(&self.advance(end + 2)[1..=end]),
            None => {
                self.advance(1);
                Err(self.error("this string has no closing quote"))
            }
        }
    }

    pub fn number(&mut self) -> Parsed<f32> {
        let sign = if self.eat('-') { -1.0 } else { 1.0 };
        self.eat('+');
        let rest = self.rest();
        let continues = |&(at, letter): &(usize, char)| {
            is_word_part(letter) || (matches!(letter, '-' | '+') && rest[..at].ends_with(['e', 'E']))
        };
        let length = rest.char_indices().find(|next| !continues(next)).map_or(rest.len(), |(at, _)| at);
        let parsed = rest[..length].trim_end_matches(['f', 'F']).parse().ok().filter(|x: &f32| x.is_finite());
        let number = parsed.ok_or_else(|| self.expected("a number"))?;
        self.advance(length);
        Ok(sign * number)
    }

    /// The text before the next `end` on this line, which is passed too.
    pub fn text_until(&mut self, end: char) -> Parsed<&'s str> {
        let rest = self.rest();
        let length = rest.find([end, '\n']).filter(|&length| rest[length..].starts_with(end));
        let length = length.ok_or_else(|| self.error(format!("expected `{end}` on this line")))?;
        Ok(&self.advance(length + 1)[..length])
    }

    /// Passes a `{ }` block and all that it holds.
    pub fn skip_block(&mut self) -> Parsed<()> {
        self.expect('{')?;
        let mut depth = 1_usize;
        while depth > 0 {
            let next = self.rest().chars().next().ok_or_else(|| self.expected("`}`"))?;
            depth = depth + usize::from(next == '{') - usize::from(next == '}');
            self.advance(next.len_utf8());
        }
        Ok(())
    }

    /// The code between the word just read and the word `end`, which is passed too.
    pub fn code_until(&mut self, end: &str) -> Parsed<Arc<Source>> {
        let (text, start) = (self.source.text(), self.last.end);
        while !self.peek_word().eq(end) {
            let Some(next) = self.rest().chars().next() else {
                let opening = text[..start].rfind(|letter| !is_word_part(letter)).map_or(0, |at| at + 1);
                self.last = opening..start;
                return Err(self.error(format!("this block has no `{end}`")));
            };
            self.advance(self.peek_word().len().max(next.len_utf8()));
        }
        let code = Source::embedded(self.source, text[start..self.at].to_owned(), vec![(0, start)]);
        self.advance(end.len());
        Ok(code)
    }
}
