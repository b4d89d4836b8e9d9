use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::tree::Name;

/// The text of a token, as a number. Those in [`sym`] are the same in every [`Symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

/// The texts of one shader's tokens, each kept once.
#[derive(Clone, Debug)]
pub struct Symbols {
    ids: FxHashMap<Name, Symbol>,
    texts: Vec<Name>,
}

impl Default for Symbols {
    fn default() -> Self {
        let ids = FxHashMap::with_capacity_and_hasher(400, Default::default());
        let mut symbols = Self { ids, texts: Vec::with_capacity(400) };
        for text in KNOWN {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let symbol = Symbol(self.texts.len() as u32);
            let text: Name = Arc::from(text);
            self.ids.insert(text.clone(), symbol);
            self.texts.push(text);
            symbol
        })
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.ids.get(text).copied()
    }

    pub fn name(&self, symbol: Symbol) -> Name {
        self.texts[symbol.0 as usize].clone()
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.0 as usize]
    }
}

macro_rules! known_symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Place { $($name),* }

        const KNOWN: &[&str] = &[$($text),*];

        /// Punctuation and the words that the whole family shares.
        pub mod sym {
            $(pub const $name: super::Symbol = super::Symbol(super::Place::$name as u32);)*
        }
    };
}

known_symbols! {
    NOTHING ""
    LEFT_PAREN "(" RIGHT_PAREN ")" LEFT_BRACKET "[" RIGHT_BRACKET "]" LEFT_BRACE "{" RIGHT_BRACE "}"
    COMMA "," SEMICOLON ";" COLON ":" QUESTION "?" DOT "." ELLIPSIS "..." HASH "#" HASH_HASH "##"
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" PLUS_PLUS "++" MINUS_MINUS "--"
    AND "&" OR "|" CARET "^" TILDE "~" SHIFT_LEFT "<<" SHIFT_RIGHT ">>"
    AND_AND "&&" OR_OR "||" CARET_CARET "^^" BANG "!"
    LESS "<" LESS_EQUAL "<=" GREATER ">" GREATER_EQUAL ">=" EQUAL "==" NOT_EQUAL "!="
    ASSIGN "=" PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" STAR_ASSIGN "*=" SLASH_ASSIGN "/=" PERCENT_ASSIGN "%="
    AND_ASSIGN "&=" OR_ASSIGN "|=" CARET_ASSIGN "^=" SHIFT_LEFT_ASSIGN "<<=" SHIFT_RIGHT_ASSIGN ">>="
    IF "if" ELSE "else" FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case" DEFAULT "default"
    BREAK "break" CONTINUE "continue" RETURN "return" DISCARD "discard" TRUE "true" FALSE "false"
    STRUCT "struct" CONST "const" IN "in" OUT "out" INOUT "inout" UNIFORM "uniform" VARYING "varying"
    FLAT "flat" SMOOTH "smooth" LOWP "lowp" MEDIUMP "mediump" HIGHP "highp" VOID "void" LENGTH "length"
}
