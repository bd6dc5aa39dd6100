use super::*;

/// The leaves of a command's recipe, each with what hides its status. `?` stands for an open recipe.
fn leaves(file: &str, text: &str, command: &str) -> Option<String> {
    let reader = RunReader::new(Default::default(), Vec::new());
    let recipes = Recipes::new(&reader, |path| (path == file).then(|| text.to_owned()));
    let recipe = recipes.of(reader.steps(command)?.last()?)?;
    let mut leaves: Vec<String> = recipe
        .leaves()
        .map(|step| format!("{}{}", step.text, step.hidden_by.unwrap_or_default()))
        .collect();
    leaves.extend(recipe.is_open().then(|| "?".to_owned()));
    Some(leaves.join(", "))
}

#[test]
fn follows_a_makefile() {
    for (text, expected) in [
        (
            "ci: lint test\nlint:\n\t@ruff check\ntest: ; pytest -q\n",
            "ruff check, pytest -q",
        ),
        (
            "PY ?= python3\nRUN := $(PY) -m\r\nci: ## All\r\n\t$(RUN) pytest \\\r\n\t  tests\r\n",
            "pytest tests",
        ),
        (
            "ci:\n\t$(MAKE) test\ntest: setup.py\n\t# first\n\t-pytest\n",
            "pytest-",
        ),
        (".IGNORE:\nci:\n\tpytest\n", "pytest-"),
        ("ci:\n\tpytest | tee log\n", "pytest|"),
        (
            ".SHELLFLAGS := -eo pipefail -c\nci:\n\tpytest | tee log\n",
            "pytest",
        ),
        (".ONESHELL:\nci:\n\tpytest\n\techo done\n", "pytest;"),
        ("ci:\n\tpytest || (echo bad; exit 1)\n", "pytest"),
        ("ci: CI = 1\nci:\n\t./scripts/all.sh\n", "all.sh, ?"),
        ("include more.mk\nci: test\n", "make test, ?"),
        (
            "ifdef A\nRUN = a\nendif\nci:\n\t$(RUN) b\n",
            "$UNKNOWN b, ?",
        ),
        ("define X\nci:\n\tno\nendef\nci: ci\n", "make ci, ?"),
        ("A = $(B)$(B)\nB = $(A)$(A)\nci:\n\techo $(A)\n", ""),
    ] {
        assert_eq!(
            leaves("Makefile", text, "make ci").unwrap(),
            expected,
            "{text}"
        );
    }
    assert_eq!(
        leaves(
            "api/Makefile",
            "ci:\n\tpytest $(ARGS)",
            "make -C api ci ARGS=one"
        )
        .unwrap(),
        "pytest one"
    );
    assert_eq!(leaves("Makefile", "ci:\n\tpytest", "make other"), None);
    assert_eq!(
        leaves("Makefile", "ci:\n\tpytest", "make -f other.mk ci"),
        None
    );
    assert_eq!(
        leaves("../Makefile", "ci:\n\tpytest", "cd .. && make ci"),
        None
    );
}

#[test]
fn follows_the_scripts_of_a_package() {
    let package = r#"{"scripts": {"pretest": "tsc", "test": "vitest run", "ci": "pnpm lint && npm test || true", "lint": "eslint ."}}"#;
    let of = |command| leaves("package.json", package, command);
    assert_eq!(
        of("npm test -- src/a.test.ts").unwrap(),
        "tsc, vitest run src/a.test.ts"
    );
    assert_eq!(
        of("yarn run ci").unwrap(),
        "eslint .||, tsc||, vitest run||"
    );
    assert_eq!(of("node --run lint").unwrap(), "eslint .");
    assert_eq!(of("pnpm --filter api test"), None);
    assert_eq!(of("pnpm -r test"), None);
}
