//! Builds one naga entry point. Methods take `&self` so that calls can nest.

use std::cell::RefCell;
use std::num::NonZeroU32;

use rustc_hash::FxHashMap;
use wgpu::naga::{
    self, AddressSpace, BinaryOperator, Binding, Block, Expression, Handle, Literal, MathFunction, Scalar,
    ScalarKind, Span, Statement, TypeInner, VectorSize,
};

use super::Expr;

pub type TypeHandle = Handle<naga::Type>;

#[derive(Default)]
pub struct Writer(RefCell<State>);

#[derive(Default)]
struct State {
    module: naga::Module,
    /// `body` is the block being written.
    function: naga::Function,
    resources: FxHashMap<u32, Expr>,
}

impl Writer {
    pub fn ty(&self, inner: TypeInner) -> TypeHandle {
        self.0.borrow_mut().module.types.insert(naga::Type { name: None, inner }, Span::UNDEFINED)
    }

    /// A scalar, or a vector of up to four.
    pub fn numbers(&self, scalar: Scalar, count: usize) -> TypeHandle {
        self.ty(match count {
            1 => TypeInner::Scalar(scalar),
            2 => TypeInner::Vector { size: VectorSize::Bi, scalar },
            3 => TypeInner::Vector { size: VectorSize::Tri, scalar },
            _ => TypeInner::Vector { size: VectorSize::Quad, scalar },
        })
    }

    /// With no `length`, it fills its buffer.
    pub fn array(&self, scalar: Scalar, width: usize, length: Option<u32>) -> TypeHandle {
        let size =
            length.and_then(NonZeroU32::new).map_or(naga::ArraySize::Dynamic, naga::ArraySize::Constant);
        self.ty(TypeInner::Array { base: self.numbers(scalar, width), size, stride: 4 * width as u32 })
    }

    pub fn add(&self, expression: Expression) -> Expr {
        let is_emitted = !matches!(
            expression,
            Expression::Literal(_)
                | Expression::FunctionArgument(_)
                | Expression::GlobalVariable(_)
                | Expression::LocalVariable(_)
                | Expression::SubgroupOperationResult { .. }
        );
        let handle = self.0.borrow_mut().function.expressions.append(expression, Span::UNDEFINED);
        if is_emitted {
            self.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)));
        }
        handle
    }

    pub fn push(&self, statement: Statement) {
        self.0.borrow_mut().function.body.push(statement, Span::UNDEFINED);
    }

    /// The statements that `write` makes, as a block of their own.
    pub fn block(&self, write: impl FnOnce()) -> Block {
        let outer = std::mem::take(&mut self.0.borrow_mut().function.body);
        write();
        std::mem::replace(&mut self.0.borrow_mut().function.body, outer)
    }

    pub fn when(&self, condition: Expr, write: impl FnOnce()) {
        self.push(Statement::If { condition, accept: self.block(write), reject: Block::new() });
    }

    pub fn repeat(&self, write: impl FnOnce()) {
        self.push(Statement::Loop { body: self.block(write), continuing: Block::new(), break_if: None });
    }

    pub fn uint(&self, value: u32) -> Expr {
        self.add(Expression::Literal(Literal::U32(value)))
    }

    pub fn sint(&self, value: i32) -> Expr {
        self.add(Expression::Literal(Literal::I32(value)))
    }

    pub fn bool(&self, value: bool) -> Expr {
        self.add(Expression::Literal(Literal::Bool(value)))
    }

    /// naga has no literal for NaN or infinity.
    pub fn float(&self, value: f32) -> Expr {
        if value.is_finite() {
            self.add(Expression::Literal(Literal::F32(value)))
        } else {
            self.bitcast(self.uint(value.to_bits()), ScalarKind::Float)
        }
    }

    pub fn binary(&self, op: BinaryOperator, left: Expr, right: Expr) -> Expr {
        self.add(Expression::Binary { op, left, right })
    }

    /// With an unsigned constant on the right.
    pub fn by(&self, op: BinaryOperator, left: Expr, right: u32) -> Expr {
        self.binary(op, left, self.uint(right))
    }

    pub fn not(&self, expr: Expr) -> Expr {
        self.add(Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr })
    }

    /// Whether every one of the conditions holds.
    pub fn all(&self, conditions: impl IntoIterator<Item = Expr>) -> Expr {
        let both = |left, right| self.binary(BinaryOperator::LogicalAnd, left, right);
        conditions.into_iter().reduce(both).unwrap_or_else(|| self.bool(true))
    }

    pub fn math(&self, fun: MathFunction, arguments: &[Expr]) -> Expr {
        let [arg1, arg2] = [1, 2].map(|place| arguments.get(place).copied());
        self.add(Expression::Math { fun, arg: arguments[0], arg1, arg2, arg3: None })
    }

    pub fn select(&self, condition: Expr, accept: Expr, reject: Expr) -> Expr {
        self.add(Expression::Select { condition, accept, reject })
    }

    pub fn bitcast(&self, expr: Expr, kind: ScalarKind) -> Expr {
        self.add(Expression::As { expr, kind, convert: None })
    }

    pub fn convert(&self, expr: Expr, kind: ScalarKind) -> Expr {
        self.add(Expression::As { expr, kind, convert: Some(4) })
    }

    pub fn part(&self, base: Expr, index: u32) -> Expr {
        self.add(Expression::AccessIndex { base, index })
    }

    pub fn element(&self, base: Expr, index: Expr) -> Expr {
        self.add(Expression::Access { base, index })
    }

    pub fn vector(&self, scalar: Scalar, parts: &[Expr]) -> Expr {
        let mut components = parts.to_vec();
        // naga would write a vector of unfolded constant expressions as a SPIR-V constant, which may
        // hold literals only. One part that has been through a variable prevents that.
        let is_literal =
            |part: Expr| matches!(self.0.borrow().function.expressions[part], Expression::Literal(_));
        if let Some(part) = components.iter_mut().find(|part| !is_literal(**part)) {
            *part = self.load(self.variable_holding(scalar, *part));
        }
        self.add(Expression::Compose { ty: self.numbers(scalar, parts.len()), components })
    }

    /// A pointer to a new variable, which is zero when the invocation starts.
    pub fn variable(&self, ty: TypeHandle) -> Expr {
        let variable = naga::LocalVariable { name: None, ty, init: None };
        let handle = self.0.borrow_mut().function.local_variables.append(variable, Span::UNDEFINED);
        self.add(Expression::LocalVariable(handle))
    }

    pub fn variable_holding(&self, scalar: Scalar, value: Expr) -> Expr {
        let pointer = self.variable(self.numbers(scalar, 1));
        self.store(pointer, value);
        pointer
    }

    pub fn load(&self, pointer: Expr) -> Expr {
        self.add(Expression::Load { pointer })
    }

    pub fn store(&self, pointer: Expr, value: Expr) {
        self.push(Statement::Store { pointer, value });
    }

    /// The resource at `binding`, declared when it is first asked for.
    pub fn resource(&self, binding: u32, space: AddressSpace, ty: TypeHandle) -> Expr {
        if let Some(&known) = self.0.borrow().resources.get(&binding) {
            return known;
        }
        let variable = naga::GlobalVariable {
            name: None,
            space,
            binding: Some(naga::ResourceBinding { group: 0, binding }),
            ty,
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        let handle = self.0.borrow_mut().module.global_variables.append(variable, Span::UNDEFINED);
        let expr = self.add(Expression::GlobalVariable(handle));
        self.0.borrow_mut().resources.insert(binding, expr);
        expr
    }

    pub fn argument(&self, ty: TypeHandle, binding: Binding) -> Expr {
        let place = {
            let arguments = &mut self.0.borrow_mut().function.arguments;
            arguments.push(naga::FunctionArgument { name: None, ty, binding: Some(binding) });
            arguments.len() as u32 - 1
        };
        self.add(Expression::FunctionArgument(place))
    }

    /// Ends the entry point with these outputs, each a scalar or a vector.
    pub fn give(&self, outputs: Vec<(Expr, TypeHandle, Binding)>) {
        let (mut components, mut members) = (Vec::new(), Vec::new());
        for (value, ty, binding) in outputs {
            // For the reason given in `vector`.
            let pointer = self.variable(ty);
            self.store(pointer, value);
            components.push(self.load(pointer));
            let offset = 16 * members.len() as u32;
            members.push(naga::StructMember { name: None, ty, binding: Some(binding), offset });
        }
        let ty = self.ty(TypeInner::Struct { span: 16 * members.len() as u32, members });
        self.push(Statement::Return { value: Some(self.add(Expression::Compose { ty, components })) });
        self.0.borrow_mut().function.result = Some(naga::FunctionResult { ty, binding: None });
    }

    pub fn finish(self, stage: naga::ShaderStage, workgroup_size: [u32; 3]) -> naga::Module {
        let State { mut module, function, .. } = self.0.into_inner();
        module.entry_points.push(naga::EntryPoint {
            name: "main".into(),
            stage,
            early_depth_test: None,
            workgroup_size,
            workgroup_size_overrides: None,
            function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        module
    }
}
