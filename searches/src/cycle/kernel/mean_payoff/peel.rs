//! Taking away the positions that nothing leads to, until only cycles and what follows them are left.
//!
//! This orders positions several times faster than following paths, where each step waits for memory.

/// The positions taken away, each before its successors; and how many moves still lead to each
/// position. Successors of `members` are members, and all are below `positions`.
pub fn peel<'a>(
    positions: usize,
    members: impl Iterator<Item = usize> + Clone,
    successors: impl Fn(usize) -> &'a [u32],
) -> (Vec<u32>, Vec<u32>) {
    let mut arrivals = vec![0_u32; positions];
    members.clone().for_each(|p| successors(p).iter().for_each(|&to| arrivals[to as usize] += 1));
    // Each candidate is written, and kept or not without a branch.
    let (mut order, mut length) = (vec![0; positions + 1], 0);
    members.for_each(|position| {
        order[length] = position as u32;
        length += usize::from(arrivals[position] == 0);
    });
    let mut peeled = 0;
    while peeled < length {
        for &to in successors(order[peeled] as usize) {
            arrivals[to as usize] -= 1;
            order[length] = to;
            length += usize::from(arrivals[to as usize] == 0);
        }
        peeled += 1;
    }
    order.truncate(length);
    (order, arrivals)
}
