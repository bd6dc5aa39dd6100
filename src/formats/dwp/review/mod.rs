//! A plan's security review.

mod findings;
mod passages;
mod words;

use std::rc::Rc;

use super::facts::Review;
use crate::facts::{Fact, Lazy};
use crate::formats::Context;
use crate::formats::folder::Folder;
use crate::source::Source;
use crate::syntax::markdown::{Block, Line, Markdown, plain_text};
use crate::syntax::phrases::PhraseLists;
use crate::syntax::phrases::lexicon::Lexicon;
use crate::syntax::vocabulary::Vocabulary;

pub const PATH: &str = "analysis_results/SECURITY_REVIEW.md";

pub fn read(context: &Context<'_>, folder: &mut Folder<'_>) -> Fact<Lazy<Review>> {
    folder.load(PATH, "review").map(|source| {
        let vocabulary = context.vocabulary.clone();
        let phrases = context.phrases.clone();
        let source = source.clone();
        Lazy::new(move || parse(&vocabulary, &phrases, &source))
    })
}

fn parse(vocabulary: &Vocabulary, phrases: &PhraseLists, source: &Rc<Source>) -> Review {
    let markdown = Markdown::parse(vocabulary, source);
    let outside_code = markdown
        .lines
        .iter()
        .filter(|line| line.block != Block::Code);
    let lexicon = Lexicon::new(phrases, words::LISTS);
    let passages = passages::read(vocabulary, &lexicon, &markdown);
    Review {
        span: Some(source.whole()),
        text: plain_text(outside_code),
        filled: has_more_than_title(&markdown.lines),
        findings: findings::read(&lexicon, &passages),
        passages: passages.into_iter().map(|(passage, _)| passage).collect(),
    }
}

fn has_more_than_title(lines: &[Line]) -> bool {
    let body = match lines {
        [title, rest @ ..] if title.is_heading() => rest,
        _ => lines,
    };
    body.iter().any(|line| !line.text.trim().is_empty())
}
