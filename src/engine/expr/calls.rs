//! Checks operators and function calls.

use cel::common::ast::{CallExpr, Expr, IdedExpr, LiteralValue, operators as cel_operators};

use super::compile::{Compiled, Compiler, Mistake, item_type, unify};
use super::functions::{FUNCTIONS, LITERAL_FUNCTIONS};
use super::node::{Constant, Node, Operator, Pattern, PhraseTest};
use crate::facts::view::Type;
use crate::text::{did_you_mean, parse_duration};

const OPERATORS: [(&str, &str, Operator); 13] = [
    (cel_operators::EQUALS, "==", Operator::Equal),
    (cel_operators::NOT_EQUALS, "!=", Operator::NotEqual),
    (cel_operators::LESS, "<", Operator::Less),
    (cel_operators::LESS_EQUALS, "<=", Operator::LessOrEqual),
    (cel_operators::GREATER, ">", Operator::Greater),
    (
        cel_operators::GREATER_EQUALS,
        ">=",
        Operator::GreaterOrEqual,
    ),
    (cel_operators::IN, "in", Operator::In),
    (cel_operators::INDEX, "[", Operator::Index),
    (cel_operators::ADD, "+", Operator::Add),
    (cel_operators::SUBSTRACT, "-", Operator::Subtract),
    (cel_operators::MULTIPLY, "*", Operator::Multiply),
    (cel_operators::DIVIDE, "/", Operator::Divide),
    (cel_operators::MODULO, "%", Operator::Remainder),
];

impl Compiler<'_> {
    pub(super) fn call(&mut self, call: &CallExpr) -> Compiled {
        let name = call.func_name.as_str();
        let arguments: Vec<&IdedExpr> = call
            .target
            .as_deref()
            .into_iter()
            .chain(&call.args)
            .collect();
        let boolean = |node| Ok((node, Type::Bool));
        match (name, arguments.as_slice()) {
            (cel_operators::LOGICAL_NOT, [it]) => {
                boolean(Node::Not(Box::new(self.lower_condition(it)?)))
            }
            (cel_operators::LOGICAL_AND, [left, right]) => {
                boolean(Node::And(self.conditions(left, right)?))
            }
            (cel_operators::LOGICAL_OR, [left, right]) => {
                boolean(Node::Or(self.conditions(left, right)?))
            }
            (cel_operators::CONDITIONAL, [condition, then, otherwise]) => {
                self.choice(condition, then, otherwise)
            }
            (cel_operators::NEGATE, [it]) => binary(
                Operator::Multiply,
                "-",
                (Node::Constant(Constant::Int(-1)), Type::Int),
                self.lower(it)?,
            ),
            ("duration", [it]) => {
                let duration = parse_duration(literal(name, it)?)
                    .map_err(|error| Mistake::new(error).near(name))?;
                Ok((Node::Constant(Constant::Duration(duration)), Type::Duration))
            }
            ("timestamp", [it]) => match crate::syntax::time::parse_time(literal(name, it)?) {
                Some(time) => Ok((Node::Constant(Constant::Time(time)), Type::Time)),
                None => Err(Mistake::new("write a time such as '2026-01-31T09:00:00Z'").near(name)),
            },
            ("matches", [text, pattern]) => {
                self.memoized(|this| this.matches(text, literal(name, pattern)?))
            }
            ("mentions", [text, list]) => {
                self.phrase(name, PhraseTest::Mentions, Type::Bool, text, list)
            }
            ("opens", [text, list]) => self.phrase(name, PhraseTest::Opens, Type::Bool, text, list),
            ("says", [text, list]) => self.phrase(name, PhraseTest::Says, Type::Bool, text, list),
            ("quote", [text, list]) => self.phrase(name, PhraseTest::Quote, Type::Text, text, list),
            ("lastMention", [text, list]) => {
                self.phrase(name, PhraseTest::LastMention, Type::Int, text, list)
            }
            _ => match (
                OPERATORS.iter().find(|operator| operator.0 == name),
                arguments.as_slice(),
            ) {
                (Some((_, sign, operator)), [left, right]) => {
                    binary(*operator, sign, self.lower(left)?, self.lower(right)?)
                }
                _ => self.function(name, &arguments),
            },
        }
    }

    fn conditions(&mut self, left: &IdedExpr, right: &IdedExpr) -> Result<Box<[Node; 2]>, Mistake> {
        Ok(Box::new([
            self.lower_condition(left)?,
            self.lower_condition(right)?,
        ]))
    }

    fn choice(&mut self, condition: &IdedExpr, then: &IdedExpr, otherwise: &IdedExpr) -> Compiled {
        let (condition, then, otherwise) = (
            self.lower_condition(condition)?,
            self.lower(then)?,
            self.lower(otherwise)?,
        );
        let mismatch = || {
            Mistake::new(format!(
                "one branch is a {} and the other a {}",
                then.1, otherwise.1
            ))
            .near("?")
        };
        let ty = unify(&then.1, &otherwise.1).ok_or_else(mismatch)?;
        Ok((Node::Choose(Box::new([condition, then.0, otherwise.0])), ty))
    }

    fn text(&mut self, function: &str, expression: &IdedExpr) -> Result<Box<Node>, Mistake> {
        match self.lower(expression)? {
            (node, Type::Text) => Ok(Box::new(node)),
            (_, other) => Err(Mistake::new(format!(
                "`{function}` works on a string, not a {other}"
            ))
            .near(function)),
        }
    }

    fn matches(&mut self, text: &IdedExpr, source: &str) -> Compiled {
        let pattern = Pattern::new(source);
        if self.eager {
            pattern
                .regex()
                .map_err(|error| Mistake::new(format!("bad pattern: {error}")).near("matches"))?;
        }
        Ok((
            Node::Matches(self.text("matches", text)?, Box::new(pattern)),
            Type::Bool,
        ))
    }

    fn phrase(
        &mut self,
        function: &str,
        test: PhraseTest,
        ty: Type,
        text: &IdedExpr,
        list: &IdedExpr,
    ) -> Compiled {
        let (name, lists) = (literal(function, list)?, &self.library.phrases);
        let Some(list) = lists.get(name).cloned() else {
            let hint = did_you_mean(name, lists.keys().map(String::as_str));
            return Err(Mistake::new(format!("there is no phrase list `{name}`{hint}")).near(name));
        };
        self.memoized(|this| Ok((Node::Phrase(test, this.text(function, text)?, list), ty)))
    }

    fn function(&mut self, name: &str, arguments: &[&IdedExpr]) -> Compiled {
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
            let problem = match LITERAL_FUNCTIONS.iter().find(|function| function.0 == name) {
                Some((_, usage, _)) => format!("`{name}` is written `{usage}`"),
                None => {
                    let names = FUNCTIONS
                        .iter()
                        .map(|it| it.name)
                        .chain(LITERAL_FUNCTIONS.iter().map(|it| it.0));
                    format!("there is no function `{name}`{}", did_you_mean(name, names))
                }
            };
            return Err(Mistake::new(problem).near(name));
        };
        let compiled = arguments
            .iter()
            .map(|argument| self.lower(argument))
            .collect::<Result<Vec<_>, _>>()?;
        let (nodes, types): (Vec<Node>, Vec<Type>) = compiled.into_iter().unzip();
        let ty = (function.result)(&types).ok_or_else(|| {
            let given = types
                .iter()
                .map(Type::to_string)
                .collect::<Vec<_>>()
                .join(", ");
            Mistake::new(format!(
                "`{name}` does not take ({given}); it is written `{}`",
                function.usage
            ))
            .near(name)
        })?;
        Ok((Node::Call(function, nodes), ty))
    }
}

fn literal<'e>(function: &str, expression: &'e IdedExpr) -> Result<&'e str, Mistake> {
    match &expression.expr {
        Expr::Literal(LiteralValue::String(text)) => Ok(text.inner()),
        _ => Err(Mistake::new(format!("`{function}` needs a string in quotes")).near(function)),
    }
}

fn binary(operator: Operator, sign: &str, left: (Node, Type), right: (Node, Type)) -> Compiled {
    use Operator::{
        Add, Equal, Greater, GreaterOrEqual, In, Index, Less, LessOrEqual, NotEqual, Remainder,
        Subtract,
    };
    let number = |ty: &Type| matches!(ty, Type::Int | Type::Float | Type::Version);
    let alike =
        |left: &Type, right: &Type| unify(left, right).is_some() || (number(left) && number(right));
    let ty = match (operator, &left.1, &right.1) {
        (Equal | NotEqual, left, right) => alike(left, right).then_some(Type::Bool),
        (Less | LessOrEqual | Greater | GreaterOrEqual, left, right) => (alike(left, right)
            && !matches!(left, Type::List(_) | Type::Record(_)))
        .then_some(Type::Bool),
        (In, item, Type::List(items)) => alike(item, items).then_some(Type::Bool),
        (Index, list, Type::Int) => Some(item_type(list.clone())?),
        (In | Index, ..) => None,
        (_, Type::Int, Type::Int) => Some(Type::Int),
        (Remainder, ..) => None,
        (_, left, right) if number(left) && number(right) => Some(Type::Float),
        (Add, Type::Text | Type::List(_), _) => unify(&left.1, &right.1),
        (Add | Subtract, Type::Time | Type::Duration, Type::Duration) => Some(left.1.clone()),
        (Subtract, Type::Time, Type::Time) => Some(Type::Duration),
        _ => None,
    };
    let mismatch = || {
        Mistake::new(format!(
            "`{sign}` does not work on a {} and a {}",
            left.1, right.1
        ))
        .near(sign)
    };
    let ty = ty.ok_or_else(mismatch)?;
    Ok((Node::Binary(operator, Box::new([left.0, right.0])), ty))
}
