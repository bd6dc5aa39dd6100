//! Rules out most of the runners' patterns after one pass over a text.

const SLOTS: usize = 4096;

/// Which pairs of neighbouring bytes a text has. Different pairs can share a slot.
pub struct BytePairs([bool; SLOTS]);

impl BytePairs {
    pub fn of(text: &str) -> Self {
        let mut seen = [false; SLOTS];
        for slot in slots(text) {
            seen[slot] = true;
        }
        Self(seen)
    }

    /// If it is false, the text certainly lacks these words.
    #[inline]
    pub fn may_contain(&self, words: &str) -> bool {
        slots(words).all(|slot| self.0[slot])
    }
}

#[inline]
fn slots(text: &str) -> impl Iterator<Item = usize> {
    let pairs = text.as_bytes().array_windows();
    pairs.map(|&[first, second]| ((usize::from(first) << 5) ^ usize::from(second)) % SLOTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn never_rules_out_a_part_of_the_text() {
        let text = "3 passed · 失败 0";
        let pairs = BytePairs::of(text);
        for (start, _) in text.char_indices() {
            assert!(pairs.may_contain(&text[start..]) && pairs.may_contain(&text[..start]));
        }
        assert!(!pairs.may_contain("FAILED"));
    }
}
