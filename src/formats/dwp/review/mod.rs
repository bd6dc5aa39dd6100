//! A plan's security review.

mod findings;
mod passages;
mod words;

use super::facts::Review;
use crate::facts::Fact;
use crate::formats::Context;
use crate::formats::folder::Folder;
use crate::syntax::markdown::{Block, Line, Markdown, plain_text};
use crate::syntax::phrases::lexicon::Lexicon;

pub const PATH: &str = "analysis_results/SECURITY_REVIEW.md";

pub fn read(context: &Context<'_>, folder: &mut Folder<'_>) -> Fact<Review> {
    folder.load(PATH, "review").map(|source| {
        let markdown = Markdown::parse(context.vocabulary, source);
        let outside_code = markdown
            .lines
            .iter()
            .filter(|line| line.block != Block::Code);
        let lexicon = Lexicon::new(context.phrases, words::LISTS);
        let passages = passages::read(context.vocabulary, &lexicon, &markdown);
        Review {
            span: Some(source.whole()),
            text: plain_text(outside_code),
            filled: has_more_than_title(&markdown.lines),
            findings: findings::read(&lexicon, &passages),
            passages: passages.into_iter().map(|(passage, _)| passage).collect(),
        }
    })
}

fn has_more_than_title(lines: &[Line]) -> bool {
    let body = match lines {
        [title, rest @ ..] if title.is_heading() => rest,
        _ => lines,
    };
    body.iter().any(|line| !line.text.trim().is_empty())
}
