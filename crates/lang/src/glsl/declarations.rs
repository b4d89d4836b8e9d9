//! What stands outside functions.

use super::{Glsl, Stage};
use crate::check::{Checker, Declarator, Dialect, Parsed, Qualifiers, Stop};
use crate::lex::{Token, sym};
use crate::tree::{Storage, Type};

impl Checker<Glsl> {
    pub(super) fn global_declaration(&mut self) -> Parsed<()> {
        if self.eat_word("precision") {
            return self.precision();
        }
        self.dialect.location = 0;
        let start = self.position();
        let qualifiers = self.qualifiers()?;
        let is_qualified = self.position() > start;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        if is_qualified && self.is_name(self.peek()) {
            match self.peek_at(1).symbol {
                sym::LEFT_BRACE => return self.interface_block(&qualifiers),
                // `invariant gl_Position;`
                sym::SEMICOLON | sym::COMMA => return self.list(sym::SEMICOLON, Self::name).map(drop),
                _ => {}
            }
        }
        let ty = Glsl::type_specifier(self)?;
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        if self.peek_at(1).symbol == sym::LEFT_PAREN {
            let name = self.name()?;
            if self.text(name) == "main" && !matches!(self.peek_at(1).symbol, sym::RIGHT_PAREN | sym::VOID) {
                self.error("bad-entry-point", name.span, "`main` takes no parameters");
            }
            return self.function(ty, name);
        }
        self.declarators(&ty, |checker, declarator| checker.global_variable(declarator, &qualifiers))
    }

    /// Reads what follows `precision`. Every number has full precision here.
    pub(super) fn precision(&mut self) -> Parsed<()> {
        self.qualifiers()?;
        self.type_name()?;
        self.semicolon()
    }

    fn global_variable(&mut self, mut declarator: Declarator, qualifiers: &Qualifiers) -> Parsed<()> {
        let storage = self.storage(qualifiers);
        if matches!(storage, Storage::Input { .. } | Storage::Output { .. })
            && self.text(declarator.name).starts_with("gl_")
        {
            return Ok(());
        }
        self.require_new(declarator.name);
        let initialiser = self.optional_initialiser(&mut declarator, qualifiers.has(sym::CONST));
        let outcome = if initialiser.is_ok() { Ok(()) } else { Err(Stop) };
        let id = self.add_global(declarator.name, declarator.ty, storage, initialiser.unwrap_or(None));
        if self.has_word(qualifiers, "noperspective") {
            self.module.screen_linear.push(id);
        }
        outcome
    }

    /// With an instance name the block is one struct. Without, each member is a variable of its own.
    fn interface_block(&mut self, qualifiers: &Qualifiers) -> Parsed<()> {
        let name = self.name()?;
        let ty = self.scoped(|checker| {
            checker.struct_body(name, |checker, fields| {
                let flat = checker.qualifiers()?.has(sym::FLAT);
                let ty = Glsl::type_specifier(checker)?;
                checker.fields(&ty, flat, fields)
            })
        })?;
        if !self.eat(sym::SEMICOLON) {
            return self
                .declarators(&ty, |checker, declarator| checker.global_variable(declarator, qualifiers));
        }
        let Type::Struct(block) = ty else { return Ok(()) };
        block.fields.iter().try_for_each(|field| {
            let name = Token { symbol: self.symbols.intern(&field.name), span: field.span, ..name };
            self.require_new(name);
            let storage = match self.storage(qualifiers) {
                Storage::Input { flat } => Storage::Input { flat: flat || field.flat },
                other => other,
            };
            self.add_global(name, field.ty.clone(), storage, None);
            Ok(())
        })
    }

    fn has_word(&self, qualifiers: &Qualifiers, word: &str) -> bool {
        self.symbols.find(word).is_some_and(|word| qualifiers.has(word))
    }

    fn storage(&self, qualifiers: &Qualifiers) -> Storage {
        let (flat, stage) = (qualifiers.has(sym::FLAT), self.dialect.options.stage);
        let is_varying_of = |own| qualifiers.has(sym::VARYING) && stage == own;
        // Only the output at location 0 has a picture to go to.
        let is_unseen = stage == Stage::Fragment && self.dialect.location > 0;
        if qualifiers.has(sym::CONST) {
            Storage::Constant
        } else if qualifiers.has(sym::UNIFORM) {
            Storage::Uniform(Box::default())
        } else if qualifiers.has(sym::IN)
            || self.has_word(qualifiers, "attribute")
            || is_varying_of(Stage::Fragment)
        {
            Storage::Input { flat }
        } else if (qualifiers.has(sym::OUT) && !is_unseen) || is_varying_of(Stage::Vertex) {
            Storage::Output { flat }
        } else {
            Storage::Private
        }
    }

    /// Reads the parentheses after `layout`.
    pub(super) fn layout(&mut self) -> Parsed<()> {
        self.expect(sym::LEFT_PAREN)?;
        self.list(sym::RIGHT_PAREN, Self::layout_item).map(drop)
    }

    fn layout_item(&mut self) -> Parsed<()> {
        let name = self.name()?;
        let value = self.eat(sym::ASSIGN).then(|| self.value()).transpose()?;
        match self.text(name) {
            "location" | "index" => {
                let number =
                    value.and_then(|value| self.evaluate(&value)).map_or(0, |value| value[0].number() as u32);
                self.dialect.location |= number;
            }
            text @ ("origin_upper_left" | "pixel_center_integer") => {
                let message = format!("the layout `{text}` is not supported");
                self.error("unsupported", name.span, message);
            }
            _ => {}
        }
        Ok(())
    }
}
