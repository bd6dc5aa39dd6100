use super::*;

const RANDOM: &str = "q7Zp3Lk9Vb2Nw8Rt5Yc4Hd6Jf1Gm0Sa3Ue7Xi9Oo2Pl5Kz8Mn4Bv6Cx1Qw7Er3Ty9Ui5Op2As8Df4Gh6Jk1Lz7Xc3Vb9Nm5Qa2";

fn key(line_start: &str, line_end: &str) -> String {
    let header = format!("-----BEGIN {} KEY-----", "RSA PRIVATE");
    let lines = [
        &header,
        &RANDOM[..64],
        &RANDOM[30..94],
        "Zp3Lk9==",
        "-----END RSA-----",
    ];
    lines
        .map(|line| format!("{line_start}{line}{line_end}"))
        .concat()
}

#[track_caller]
fn assert_one_is_hidden(text: &str) {
    assert_eq!(find(text.as_bytes()).len(), 1, "{text}");
    let shown = masked(text);
    assert_eq!(shown.len(), text.len());
    for start in 0..RANDOM.len() - 6 {
        assert!(!shown.contains(&RANDOM[start..start + 6]), "{shown}");
    }
}

#[test]
fn finds_a_token_after_any_escape() {
    for before in [
        "t=",
        r"a\t",
        r"a\r",
        r"a\\n",
        r"\u201c",
        "t%3D",
        "t%253D",
        "a\x1b[1;31m",
        r"a\u001b[0m",
        r"\033[1m",
        "a\0",
        "^[[32m",
        r"\u{1b}[32m",
        r"\342\200\234",
        r"\U0001F511",
        "t=3D",
    ] {
        assert_one_is_hidden(&format!("{before}ghp_{}.", &RANDOM[..36]));
    }
}

#[test]
fn finds_a_token_that_is_cut_up() {
    let (head, tail) = RANDOM[..36].split_at(20);
    for text in [
        format!("\x1b[31mghp_\x1b[m\x1b[K{head}{tail}"),
        format!(r"ghp\_{head}{tail}"),
        format!(r"\u0067hp_{head}\u0041{tail}"),
        format!("ghp&#95;{head}{tail}"),
        format!("ghp_{head}\n  {tail} and so on"),
    ] {
        assert_one_is_hidden(&text);
    }
}

#[test]
fn hides_every_line_of_a_key() {
    for (start, end) in [
        ("", "\n"),
        ("", r"\n"),
        ("", r"\\n"),
        ("+", "\r\n"),
        ("> ", "\n"),
        ("2026-01-02T10:00:00Z ", "\n"),
        ("\"", "\",\n"),
    ] {
        assert_one_is_hidden(&key(start, end));
    }
}

#[test]
fn hides_the_secret_beside_an_id() {
    let id = format!("AKIA{}", "Q7ZP3LK9VB2NW8RT");
    let secret = &RANDOM[..40];
    assert_one_is_hidden(&format!("{id},{secret}"));
    assert_one_is_hidden(&format!("{id}/{secret}"));
    assert_one_is_hidden(&format!("{id}_accessKeys.csv"));
    for label in [
        "**AWS_SECRET_ACCESS_KEY**: `",
        "set aws_secret_access_key ",
        "AWS Secret Access Key [None]: ",
    ] {
        assert_one_is_hidden(&format!("{label}{secret}"));
    }
    assert_one_is_hidden(&format!("{secret}\n{id}"));
    assert_one_is_hidden(&format!(
        "aws_access_key_id={id}\naws_secret_access_key={secret}\n"
    ));
    assert_one_is_hidden(&format!("AWS_SECRET_ACCESS_KEY={secret}"));
}

#[test]
fn hides_a_token_that_is_joined_to_a_word_or_split_by_an_invisible_character() {
    let (head, tail) = RANDOM.split_at(10);
    for text in [
        format!("tokenghp_{RANDOM}"),
        format!("keyAIza{}", &RANDOM[..35]),
        format!("ghp_{head}\u{200b}{tail}"),
        format!("gh\u{feff}p_{RANDOM}"),
        format!(r"ghp_{head}\u200b{tail}"),
    ] {
        let shown = masked(&text);
        assert!(
            !shown.contains(head) && !shown.contains(&tail[..10]),
            "{shown}"
        );
    }
}

#[test]
fn masked_json_is_still_json() {
    for text in [
        key("", r"\n"),
        key("", r"\\n"),
        format!(r"ghp_\u0041{RANDOM}\\"),
    ] {
        let json = format!("\"{text}\"");
        assert!(
            serde_json::from_str::<String>(&masked(&json)).is_ok(),
            "{json}"
        );
    }
}

#[test]
fn finds_a_token_where_two_pieces_meet() {
    let text = format!("{}ghp_{RANDOM}", " ".repeat(PIECE_BYTES - 10));
    assert_eq!(
        first_in(text.as_bytes(), false).unwrap(),
        Some("a GitHub token")
    );
}

#[test]
fn leaves_placeholders_and_longer_words_alone() {
    let header_only = format!(
        "grep -- '-----BEGIN {} KEY-----' .\ncommit {}",
        "PRIVATE",
        "0a1b2c3d4e".repeat(7)
    );
    for text in [
        "AKIAIOSFODNN7EXAMPLE",
        &format!("ghp_{}", "x".repeat(36)),
        &format!("task-proj-{}", RANDOM.to_lowercase()),
        &format!("{RANDOM}AIza{RANDOM}"),
        "Set npm_config_cache\nbefore the build.",
        "TOKEN=glpat-test\nGITLAB_PROJECT_NAMESPACE=acme",
        "glpat-REPLACE_WITH_REAL_TOKEN",
        &header_only.replace(
            "commit",
            "src/main/java/com/acme/platform/security/keys/PemPrivateKeyLoaderTest",
        ),
        &header_only,
    ] {
        assert!(find(text.as_bytes()).is_empty(), "{text}");
    }
}
