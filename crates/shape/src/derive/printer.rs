//! Prints a program as statements. A value gets a variable if the user named it or it is used twice.

use std::fmt::Display;

use rustc_hash::FxHashMap;
use shadeloom_ir::{
    Axis, BinaryOp, Carried, Dimension, Level, Memory, Merge, Op, Program, Sample, Statement, Type, UnaryOp,
    Value,
};
use shadeloom_lang::tree::{self, Scalar};

use super::Language;
use super::expression::{Binding, Expression, literal};
use super::names::Names;
use super::symbolic::Symbolic;

/// A longer expression gets a variable even if it is used once.
const LONGEST_INLINE: usize = 70;

/// Fails with what cannot be said in the language.
type Result<T = ()> = std::result::Result<T, String>;

pub struct Printer<'a> {
    symbolic: &'a Symbolic,
    program: &'a Program,
    language: Language,
    names: Names,
    uses: Vec<u32>,
    /// By input, uniform or sampler slot.
    leaves: FxHashMap<u32, (String, tree::Type)>,
    expressions: FxHashMap<Value, Expression>,
    arrays: FxHashMap<Memory, (String, usize)>,
    depth: usize,
    pub text: String,
}

fn scalar_type(ty: Type) -> tree::Type {
    match ty {
        Type::Float => tree::Type::Scalar(Scalar::Float),
        Type::Int => tree::Type::Scalar(Scalar::Int),
        Type::Bool => tree::Type::Scalar(Scalar::Bool),
        Type::Texel => tree::Type::Vector(Scalar::Float, 4),
    }
}

fn count_uses(program: &Program) -> Vec<u32> {
    let mut used = program.outputs.clone();
    used.extend(program.values.iter().flat_map(|definition| definition.op.operands()));
    program.walk(|statement| match statement {
        Statement::If { condition, merges, .. } => {
            used.extend(merges.iter().flat_map(|merge| [merge.then, merge.otherwise]).chain([*condition]))
        }
        // A next value counts twice, so that it is computed before any variable of the loop changes.
        Statement::Loop { carried, .. } => {
            used.extend(carried.iter().flat_map(|variable| [variable.initial, variable.next, variable.next]))
        }
        Statement::Exit { condition, results } => used.extend(results.iter().chain([condition])),
        Statement::Store { index, value, .. } => used.extend([index, value]),
        _ => {}
    });
    let mut uses = vec![0; program.values.len()];
    used.into_iter().for_each(|value| uses[value.index()] += 1);
    uses
}

impl<'a> Printer<'a> {
    pub fn new(symbolic: &'a Symbolic, language: Language) -> Self {
        let symbols = symbolic.parameters.iter().chain(symbolic.used_globals());
        Self {
            symbolic,
            program: &symbolic.program,
            language,
            names: symbolic.names.clone(),
            uses: count_uses(&symbolic.program),
            leaves: symbols
                .flat_map(|symbol| symbol.slots().zip(language.leaves(&symbol.name, &symbol.ty)))
                .collect(),
            expressions: FxHashMap::default(),
            arrays: FxHashMap::default(),
            depth: 1,
            text: String::new(),
        }
    }

    /// Prints the statements, and returns the expressions of the outputs.
    pub fn body(&mut self) -> Result<Vec<String>> {
        self.declare_arrays();
        self.block(&self.program.body, &[])?;
        Ok(self.program.outputs.iter().map(|&output| self.get(output).text).collect())
    }

    pub fn line(&mut self, line: impl Display) {
        self.text += &format!("{}{line}\n", "\t".repeat(self.depth));
    }

    fn simple(&mut self, statement: impl Display) {
        self.line(format_args!("{statement}{}", if self.language == Language::Gdshader { ";" } else { "" }));
    }

    /// Prints `keyword`, its condition if it has one, and the block that `inside` prints.
    fn compound(
        &mut self,
        keyword: &str,
        condition: Option<&str>,
        inside: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        match (self.language, condition) {
            (Language::Gdshader, Some(condition)) => self.line(format_args!("{keyword} ({condition}) {{")),
            (Language::Gdshader, None) => self.line(format_args!("{keyword} {{")),
            (Language::Gdscript, Some(condition)) => self.line(format_args!("{keyword} {condition}:")),
            (Language::Gdscript, None) => self.line(format_args!("{keyword}:")),
        }
        let length = self.text.len();
        self.depth += 1;
        inside(self)?;
        if self.language == Language::Gdscript && self.text.len() == length {
            self.line("pass");
        }
        self.depth -= 1;
        if self.language == Language::Gdshader {
            self.line("}");
        }
        Ok(())
    }

    fn declare(&mut self, ty: &tree::Type, wish: &str, value: Option<&str>) -> String {
        let name = self.names.fresh(wish);
        let keyword = if self.language == Language::Gdscript { "var " } else { "" };
        let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
        self.simple(format!("{keyword}{}{value}", self.language.declare(ty, &name)));
        name
    }

    /// Gives `value` a variable, named as the first of `value` and `kin` that the user named.
    fn variable(&mut self, value: Value, kin: &[Value], initial: Option<&str>) {
        let wish = [value].iter().chain(kin).find_map(|value| self.symbolic.wishes.get(value));
        let name =
            self.declare(&scalar_type(self.program[value].ty), wish.map_or("t", String::as_str), initial);
        self.expressions.insert(value, Expression::atom(name));
    }

    fn assign(&mut self, variable: Value, value: Value) {
        let (variable, value) = (self.get(variable).text, self.get(value).text);
        if variable != value {
            self.simple(format!("{variable} = {value}"));
        }
    }

    fn leaf(&self, slot: u32) -> Expression {
        match &self.leaves[&slot] {
            (path, tree::Type::Scalar(Scalar::Bool | Scalar::Uint)) => {
                Expression::atom(format!("int({path})"))
            }
            (path, _) => Expression::atom(path),
        }
    }

    fn get(&self, value: Value) -> Expression {
        match self.program[value].op {
            Op::Const(bits) => Expression::atom(literal(bits, self.program[value].ty)),
            Op::Uniform(slot) | Op::Input(slot) => self.leaf(slot),
            _ => self.expressions[&value].clone(),
        }
    }

    fn declare_arrays(&mut self) {
        for definition in &self.program.values {
            let Op::Load(memory, _) = definition.op else { continue };
            let elements: Vec<_> = match memory {
                _ if self.arrays.contains_key(&memory) => continue,
                Memory::Table(table) => self.program.tables[table.0 as usize]
                    .iter()
                    .map(|&bits| literal(bits, definition.ty))
                    .collect(),
                Memory::Array(array) => {
                    vec![literal(0, definition.ty); self.program.arrays[array.0 as usize].1 as usize]
                }
                Memory::Uniforms { first, count } => {
                    (first..first + count).map(|slot| self.leaf(slot).text).collect()
                }
                Memory::Buffer(_) => continue,
            };
            let length = elements.len();
            let ty = tree::Type::Array(scalar_type(definition.ty).into(), length as u32);
            let contents = self.language.construct(&ty, &mut elements.into_iter());
            let name = self.declare(&ty, "items", Some(&contents));
            self.arrays.insert(memory, (name, length));
        }
    }

    fn element(&self, memory: Memory, index: Value) -> String {
        let (name, length) = &self.arrays[&memory];
        let clamp = if self.language == Language::Gdshader { "clamp" } else { "clampi" };
        match self.program.constant(index) {
            Some(place) => format!("{name}[{}]", (place as usize).min(length - 1)),
            None => format!("{name}[{clamp}({}, 0, {})]", self.get(index).text, length - 1),
        }
    }

    fn block(&mut self, block: &'a [Statement], variables: &[Carried]) -> Result {
        for statement in block {
            match statement {
                &Statement::Let(value) => self.value(value)?,
                Statement::If { condition, then, otherwise, merges } => {
                    self.branch(*condition, [then, otherwise], merges)?
                }
                Statement::Loop { carried, body, .. } => self.repeat(carried, body)?,
                Statement::Exit { condition, results } => {
                    self.compound("if", Some(&self.get(*condition).text), |this| {
                        variables
                            .iter()
                            .zip(results)
                            .for_each(|(variable, &value)| this.assign(variable.result, value));
                        this.simple("break");
                        Ok(())
                    })?
                }
                &Statement::Store { array, index, value } => {
                    self.simple(format!(
                        "{} = {}",
                        self.element(Memory::Array(array), index),
                        self.get(value).text
                    ));
                }
                Statement::Discard(_) => return Err("it discards pixels".into()),
                Statement::Trace(_) => {}
            }
        }
        Ok(())
    }

    fn branch(&mut self, condition: Value, blocks: [&'a [Statement]; 2], merges: &[Merge]) -> Result {
        merges.iter().for_each(|merge| self.variable(merge.result, &[merge.then, merge.otherwise], None));
        let side = |this: &mut Self, holds: bool| {
            this.block(blocks[usize::from(!holds)], &[])?;
            merges.iter().for_each(|merge| {
                this.assign(merge.result, if holds { merge.then } else { merge.otherwise })
            });
            Ok(())
        };
        self.compound("if", Some(&self.get(condition).text), |this| side(this, true))?;
        if blocks[1].is_empty() && merges.is_empty() {
            Ok(())
        } else {
            self.compound("else", None, |this| side(this, false))
        }
    }

    fn repeat(&mut self, carried: &[Carried], body: &'a [Statement]) -> Result {
        for (place, variable) in carried.iter().enumerate() {
            self.variable(variable.current, &[variable.next], Some(&self.get(variable.initial).text));
            let leaves_changed = |step: &Statement| matches!(step, Statement::Exit { results, .. } if results[place] != variable.current);
            if body.iter().any(leaves_changed) {
                self.variable(variable.result, &[variable.next], None);
            } else {
                self.expressions.insert(variable.result, self.get(variable.current));
            }
        }
        self.compound("while", Some("true"), |this| {
            this.block(body, carried)?;
            // A variable that takes another's old value must read it before that one changes.
            let mut next = |variable: &Carried| match this.get(variable.next).text {
                old if carried
                    .iter()
                    .any(|other| other.current == variable.next && other.current != variable.current) =>
                {
                    this.declare(&scalar_type(this.program[variable.next].ty), "previous", Some(&old))
                }
                new => new,
            };
            for (variable, next) in carried.iter().zip(carried.iter().map(&mut next).collect::<Vec<_>>()) {
                if variable.next != variable.current {
                    this.simple(format!("{} = {next}", this.get(variable.current).text));
                }
            }
            Ok(())
        })
    }

    fn value(&mut self, value: Value) -> Result {
        let op = &self.program[value].op;
        let expression = self.expression(op)?;
        let is_short = expression.text.len() <= LONGEST_INLINE && !self.symbolic.wishes.contains_key(&value);
        if is_short && self.uses[value.index()] == 1 && !matches!(op, Op::Load(Memory::Array(_), _)) {
            self.expressions.insert(value, expression);
        } else {
            self.variable(value, &[], Some(&expression.text));
        }
        Ok(())
    }

    /// The bool that a comparison of a word with zero stands for.
    fn flag(&self, value: Value) -> Option<Expression> {
        let Op::Binary(BinaryOp::IntEqual, word, zero) = self.program[value].op else { return None };
        let (Op::Uniform(slot) | Op::Input(slot), Some(0)) =
            (&self.program[word].op, self.program.constant(zero))
        else {
            return None;
        };
        let (path, ty) = &self.leaves[slot];
        (*ty == tree::Type::Scalar(Scalar::Bool)).then(|| Expression::atom(path))
    }

    fn expression(&self, op: &Op) -> Result<Expression> {
        let language = self.language;
        Ok(match *op {
            Op::Unary(UnaryOp::Not, a) if let Some(flag) = self.flag(a) => flag,
            Op::Unary(op, a) => language.unary(op, &self.get(a))?,
            Op::Binary(op, a, b) => language.binary(op, &self.get(a), &self.get(b), self.program[a].ty),
            Op::Fma(a, b, c) => {
                self.get(a).infix("*", Binding::Product, &self.get(b)).infix("+", Binding::Sum, &self.get(c))
            }
            Op::Select(condition, a, b) if let Some(flag) = self.flag(condition) => {
                language.choice(&flag, &self.get(b), &self.get(a))
            }
            Op::Select(condition, a, b) => language.choice(&self.get(condition), &self.get(a), &self.get(b)),
            Op::Load(memory, index) => Expression::atom(self.element(memory, index)),
            Op::Derivative(..) if language == Language::Gdscript => {
                return Err("GDScript has no screen-space derivatives".into());
            }
            _ if language == Language::Gdscript => {
                return Err("it reads a texture, which GDScript cannot filter".into());
            }
            Op::Derivative(axis, a) => Expression::atom(format!(
                "dFd{}({})",
                if axis == Axis::X { "x" } else { "y" },
                self.get(a).text
            )),
            Op::Channel(texel, channel) => {
                Expression::atom(format!("{}.{}", self.get(texel).text, &"rgba"[channel.into()..][..1]))
            }
            Op::TextureSize { slot, axis: 3, .. } => {
                Expression::atom(format!("textureQueryLevels({})", self.leaf(slot).text))
            }
            Op::TextureSize { slot, axis, .. } => {
                Expression::atom(format!("textureSize({}, 0)[{axis}]", self.leaf(slot).text))
            }
            Op::Sample(ref sample) => Expression::atom(self.sample(sample)?),
            Op::Const(_) | Op::Uniform(_) | Op::Input(_) | Op::Joined | Op::Opaque(_) | Op::Unset => {
                unreachable!("{op:?} has no statement")
            }
        })
    }

    fn sample(&self, sample: &Sample) -> Result<String> {
        if sample.offset != [0; 3] || sample.dimension == Dimension::CubeArray {
            return Err("it reads a texture with an offset, or a cube map array".into());
        }
        let vector = |values: &[Value]| {
            let kind = if self.program[values[0]].ty == Type::Int { "ivec" } else { "vec" };
            format!(
                "{kind}{}({})",
                values.len(),
                values.iter().map(|&value| self.get(value).text).collect::<Vec<_>>().join(", ")
            )
        };
        let place = format!("{}, {}", self.leaf(sample.slot).text, vector(&sample.coordinates));
        Ok(match &sample.level {
            Level::Automatic { bias } if self.program.constant(*bias) == Some(0) => {
                format!("texture({place})")
            }
            Level::Automatic { bias } => format!("texture({place}, {})", self.get(*bias).text),
            Level::Exact(level) => format!("textureLod({place}, {})", self.get(*level).text),
            Level::Gradient { x, y } => format!("textureGrad({place}, {}, {})", vector(x), vector(y)),
            Level::Fetch(level) => format!("texelFetch({place}, {})", self.get(*level).text),
            Level::Gather { channel } => format!("textureGather({place}, {channel})"),
        })
    }
}
