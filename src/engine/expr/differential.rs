//! Holds the evaluator to the `cel` crate's interpreter on generated expressions. A division by zero
//! stands for an unknown, which is how CEL's own logic treats an error.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Compiler, Evaluator, Library, Truth};
use crate::facts::{Facts, Problem};

fn number() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        (0..4).prop_map(|it: i32| it.to_string()),
        Just("size('né')".to_owned())
    ];
    leaf.prop_recursive(2, 6, 2, |inner| {
        (inner.clone(), "[-+*/%]", inner)
            .prop_map(|(left, sign, right)| format!("({left} {sign} {right})"))
    })
}

fn condition() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        (number(), "==|!=|<|<=|>|>=", number())
            .prop_map(|(left, sign, right)| format!("{left} {sign} {right}")),
        number().prop_map(|it| format!("{it} in [1, 2]")),
        ("all|exists|exists_one", number())
            .prop_map(|(name, it)| format!("[0, 1, 2].{name}(x, 2 / x >= {it})")),
        number().prop_map(|it| format!("[0, 1, 2].filter(x, x > {it}).map(x, x * 2) == [2, 4]")),
        ("[ab]{0,3}", "contains|startsWith|endsWith", "[ab]{0,2}")
            .prop_map(|(a, name, b)| format!("'{a}'.{name}('{b}')")),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|it| format!("!({it})")),
            (inner.clone(), "&&|\\|\\|", inner.clone())
                .prop_map(|(left, sign, right)| format!("({left} {sign} {right})")),
            (inner.clone(), inner.clone(), inner)
                .prop_map(|(test, a, b)| format!("(({test}) ? ({a}) : ({b}))")),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn agrees_with_the_cel_interpreter(source in condition()) {
        let (library, definitions) = (Library { catalog: crate::facts::Catalog::new(Vec::new(), &[]), terms: BTreeMap::new(), phrases: BTreeMap::new() }, BTreeMap::new());
        let node = Compiler::new(&library, &definitions, true).condition(&source).unwrap();
        let (facts, arena, undefined) = (Facts::default(), bumpalo::Bump::new(), Problem::default());
        let ours = match Evaluator::new(&facts, &arena, &undefined).truth(&node) {
            Truth::True => Some(true),
            Truth::False => Some(false),
            Truth::Unknown(_) => None,
        };
        let parsed = cel::parser::PrattParser::new().parse(&source).unwrap();
        let theirs = cel::Value::resolve(&parsed, &cel::Context::default()).ok();
        prop_assert_eq!(ours.map(cel::Value::Bool), theirs, "{}", source);
    }
}
