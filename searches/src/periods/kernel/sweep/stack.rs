//! A stack that takes and gives any choice of a vector's lanes.

use crate::kit::simd::Lanes;

/// The most records that a stack holds.
pub const CAPACITY: usize = 2048;

/// The zeros below the first record, and the slack above the last: a vector's worth of each.
const MARGIN: usize = 16;

/// A column is no multiple of a page long, so that the columns use different cache sets.
const COLUMN: usize = MARGIN + CAPACITY + 4 * MARGIN;

/// A stack of records with `N` fields, kept field by field.
pub struct Stack<V: Lanes, const N: usize> {
    columns: Box<[[V::Word; COLUMN]; N]>,
    end: usize,
}

impl<V: Lanes, const N: usize> Stack<V, N> {
    pub fn new() -> Self {
        Self { columns: Box::new([[V::Word::default(); COLUMN]; N]), end: MARGIN }
    }

    pub fn len(&self) -> usize {
        self.end - MARGIN
    }

    /// Pushes the lanes named by `bits`.
    #[inline(always)]
    pub fn push(&mut self, bits: u32, fields: [V; N]) {
        let (order, at) = (V::packing(bits), self.end);
        assert!(at <= MARGIN + CAPACITY);
        for (column, field) in self.columns.iter_mut().zip(fields) {
            field.rearrange(order).store(&mut column[at..]);
        }
        self.end = at + bits.count_ones() as usize;
    }

    /// `fields`, with records popped into the lanes of `mask`. An empty stack gives zeros.
    #[inline(always)]
    pub fn pop_into(&mut self, mask: V::Mask, mut fields: [V; N]) -> [V; N] {
        let bits = V::bits(mask);
        let (order, at) = (V::spreading(bits), self.end - bits.count_ones() as usize);
        assert!(at <= MARGIN + CAPACITY);
        for (field, column) in fields.iter_mut().zip(self.columns.iter()) {
            *field = field.replace_where(mask, V::load(&column[at..]).rearrange(order));
        }
        self.end = at.max(MARGIN);
        fields
    }

    /// Empties the stack, and returns what it held, field by field.
    #[inline(always)]
    pub fn drain(&mut self) -> [&[V::Word]; N] {
        let end = std::mem::replace(&mut self.end, MARGIN);
        self.columns.each_ref().map(|column| &column[MARGIN..end])
    }
}
