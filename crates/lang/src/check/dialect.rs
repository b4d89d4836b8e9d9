use shadeloom_source::Diagnostic;

use super::{Checker, Parsed, Qualifiers, operators};
use crate::lex::{Symbol, Token, sym};
use crate::tree::{BinaryOp, Block, Expr, Literal, Name, Span, StatementKind, Type, UnaryOp};

/// What one language does its own way. The value holds the language's state, as `Checker::dialect`.
///
/// Operands given to the rules for operators, members and calls never have an unknown type.
pub trait Dialect: Sized {
    /// An error is on the line of the last token read, not on the line of its cause.
    const REPORTS_WHERE_NOTICED: bool = false;
    const HAS_COMMA_OPERATOR: bool = true;
    const HAS_NESTED_ARRAYS: bool = false;
    const HAS_EMPTY_STRUCTS: bool = false;
    /// A global variable does not hide a struct of the same name.
    const STRUCTS_SHARE_NAMES: bool = false;
    /// What `%` means.
    const PERCENT: BinaryOp = BinaryOp::Remainder;

    // Words.

    fn built_in_type(&self, word: &str) -> Option<Type> {
        Type::named(word)
    }

    /// How messages write a type.
    fn spell(ty: &Type) -> String {
        ty.to_string()
    }

    /// Whether a word that is neither a type nor a statement's keyword cannot be a name.
    fn is_reserved(&self, word: &str) -> bool;

    /// The value of a number token, or `None` if it is malformed.
    fn number(checker: &Checker<Self>, token: Token) -> Option<Literal>;

    /// Looks up a name that the shader has not declared. See [`Checker::built_in`].
    fn built_in_variable(checker: &mut Checker<Self>, name: Token) -> Option<Expr>;

    /// The names of built-in variables and functions, for suggestions.
    fn built_in_names(&self) -> Vec<&'static str>;

    /// Adds what the language knows about a fault.
    fn explain(_checker: &mut Checker<Self>, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic
    }

    // Declarations.

    fn global_declaration(checker: &mut Checker<Self>) -> Parsed<()>;

    /// Whether a word can stand before the type in a declaration.
    fn is_qualifier(&self, word: &str) -> bool;

    /// Reads a qualifier, which is next, with any arguments that it takes.
    fn qualifier(checker: &mut Checker<Self>, qualifiers: &mut Qualifiers) -> Parsed<()> {
        qualifiers.push(checker.advance());
        Ok(())
    }

    fn type_specifier(checker: &mut Checker<Self>) -> Parsed<Type> {
        checker.common_type_specifier()
    }

    /// Reads what may follow a declared name or a function's parameters.
    fn semantic(_checker: &mut Checker<Self>) -> Parsed<Option<Name>> {
        Ok(None)
    }

    /// Reads the default of a parameter, if it has one.
    fn default_argument(_checker: &mut Checker<Self>, _ty: &Type) -> Parsed<Option<Expr>> {
        Ok(None)
    }

    /// The value of an expression that must be known now, such as an array's size.
    fn constant(checker: &Checker<Self>, expr: &Expr) -> Option<Vec<Literal>> {
        checker.evaluate(expr)
    }

    /// The value that a constant keeps from its initialiser.
    fn kept_constant(checker: &Checker<Self>, initialiser: &Expr) -> Option<Vec<Literal>> {
        Self::constant(checker, initialiser)
    }

    /// Reads what follows `=`. `ty` may be an array of length 0, to be sized by the result.
    fn initialiser(checker: &mut Checker<Self>, ty: &Type) -> Parsed<Expr> {
        checker.common_initialiser(ty)
    }

    // Statements.

    fn statement(checker: &mut Checker<Self>, block: &mut Block) -> Parsed<()> {
        checker.common_statement(block)
    }

    /// Whether a block ends at this statement, with no closing brace.
    fn ends_block(&self, _last: &StatementKind) -> bool {
        false
    }

    /// Reads the condition of a `while` or a `do`.
    fn loop_condition(checker: &mut Checker<Self>) -> Parsed<Expr> {
        checker.condition()
    }

    /// Reads the first clause of a `for`, with its semicolon.
    fn for_start(checker: &mut Checker<Self>, block: &mut Block) -> Parsed<()> {
        checker.simple_statement(block)
    }

    /// Reads the second clause of a `for` if `is_condition`, else the third. It is not empty.
    fn for_clause(checker: &mut Checker<Self>, is_condition: bool) -> Parsed<Expr> {
        if is_condition { checker.condition() } else { checker.expression() }
    }

    // Expressions.

    /// Reads an operand with its prefix and postfix operators.
    fn operand(checker: &mut Checker<Self>) -> Parsed<Expr> {
        checker.common_operand()
    }

    /// Reads a literal, a name, a call or a parenthesis.
    fn primary(checker: &mut Checker<Self>) -> Parsed<Expr> {
        checker.common_primary()
    }

    /// Sees each whole expression: an argument, an index, a parenthesis, a statement.
    fn finish_expression(_checker: &mut Checker<Self>, expr: Expr) -> Expr {
        expr
    }

    /// How far `expr` is from a `to`, if it converts without being asked: 0 for its own type.
    fn conversion_cost(&self, expr: &Expr, to: &Type) -> Option<u32> {
        (expr.ty == *to).then_some(0)
    }

    /// Converts what [`Self::conversion_cost`] allows.
    fn convert(_checker: &mut Checker<Self>, expr: Expr, to: &Type) -> Expr {
        expr.converted(to)
    }

    fn unary(checker: &mut Checker<Self>, op: UnaryOp, operand: Expr, span: Span) -> Expr {
        checker.common_unary(op, operand, span)
    }

    /// `op` is the operator's token.
    fn binary(checker: &mut Checker<Self>, op: Symbol, left: Expr, right: Expr) -> Expr {
        checker.common_binary(op, left, right)
    }

    /// `op` is `=` or a compound assignment's token.
    fn assign(checker: &mut Checker<Self>, op: Symbol, target: Expr, value: Expr) -> Expr {
        checker.common_assign(op, target, value)
    }

    fn conditional(checker: &mut Checker<Self>, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        checker.common_conditional(condition, then, otherwise)
    }

    /// Why something cannot be assigned, incremented or passed as `out`, if it cannot.
    fn write_fault(checker: &mut Checker<Self>, target: &Expr) -> Option<Diagnostic> {
        checker.common_write_fault(target)
    }

    /// Whether `++` and `--` apply.
    fn can_increment(ty: &Type) -> bool {
        operators::is_numeric(ty)
    }

    /// Follows `base.name`. It may read on, for a method's arguments.
    fn member(checker: &mut Checker<Self>, base: Expr, name: Token) -> Parsed<Expr> {
        if name.symbol == sym::LENGTH && checker.at(sym::LEFT_PAREN) {
            return checker.length_method(base);
        }
        Ok(checker.common_member(base, name))
    }

    /// The value of an index that must be in range, if the language checks this one.
    fn known_index(checker: &Checker<Self>, index: &Expr) -> Option<Literal> {
        checker.evaluate(index)?.first().copied()
    }

    fn index(checker: &mut Checker<Self>, base: Expr, index: Expr) -> Expr {
        checker.common_index(base, index)
    }

    fn construct(checker: &mut Checker<Self>, ty: Type, arguments: Vec<Expr>, span: Span) -> Expr {
        checker.common_construct(ty, arguments, span)
    }

    /// Calls a function of the shader's or a built-in one.
    fn call(checker: &mut Checker<Self>, name: Token, arguments: Vec<Expr>, span: Span) -> Expr;
}
