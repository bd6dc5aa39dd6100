//! CommonMark takes the words after a comment that opens a line for a part of the comment. A reader does not.

use comrak::nodes::{AstNode, NodeValue};

use crate::source::Source;

/// CommonMark's number for the kind of HTML block that is a comment.
pub const HTML_COMMENT: u8 = 2;

/// The text with an empty tag of the same length in place of each such comment. `None` if it has none.
pub fn as_inline_tags<'a>(source: &Source, document: &'a AstNode<'a>) -> Option<String> {
    if !source.text().contains("-->") {
        return None;
    }
    let mut text = None;
    for node in document.descendants() {
        let node = node.data();
        if !matches!(&node.value, NodeValue::HtmlBlock(html) if html.block_type == HTML_COMMENT) {
            continue;
        }
        let line = source.line_range(node.sourcepos.start.line);
        let words = &source.text()[line.clone()];
        if let (Some(start), Some(end)) = (words.find("<!--"), words.find("-->"))
            && start + "<!--".len() <= end
            && words[end..].contains(char::is_alphanumeric)
        {
            let tag = format!("<i{}>", " ".repeat(end - start));
            let start = line.start + start;
            let text: &mut String = text.get_or_insert_with(|| source.text().to_owned());
            text.replace_range(start..start + tag.len(), &tag);
        }
    }
    text
}
