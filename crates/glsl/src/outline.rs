//! What can be told of a file before it is preprocessed.

use shadeloom_lang::lex::{Symbols, Token, lex};
use shadeloom_source::Source;

/// A file's tokens, in live and dead code alike.
pub struct Outline {
    tokens: Vec<Token>,
    symbols: Symbols,
}

impl Outline {
    pub fn of(source: &Source) -> Self {
        let mut symbols = Symbols::default();
        Self { tokens: lex(source.text(), 0, &mut symbols), symbols }
    }

    /// Whether these tokens stand together somewhere.
    pub fn has(&self, words: &[&str]) -> bool {
        let wanted: Option<Vec<_>> = words.iter().map(|word| self.symbols.find(word)).collect();
        wanted.is_some_and(|wanted| {
            self.tokens.windows(wanted.len()).any(|run| run.iter().map(|token| &token.symbol).eq(&wanted))
        })
    }
}
