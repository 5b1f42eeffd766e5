//! A pretend worker, with the messages that are on their way to and from it.

use std::collections::VecDeque;
use std::sync::LazyLock;

use nimgrid_packs::{PackName, index};
use nimgrid_proto::v1::{self, report::Outcome};
use nimgrid_shared::PartSpec;
use nimgrid_shared::engine::PackedBlock;

use super::disk::Packs;
use crate::scheduler::tests::sum::Sum;
use crate::scheduler::{Order, WorkerId};

/// Every fifth unit is long: it takes this many steps, and checkpoints after each but the last.
const LONG_STEPS: u8 = 3;

#[derive(Clone)]
pub enum Message {
    Want,
    Heartbeat(v1::Heartbeat),
    Report(v1::Report),
    Goodbye,
    /// The connection closed.
    End,
}

/// A unit that no worker gets through.
#[derive(Clone, Copy)]
pub struct Poison {
    pub stage: u64,
    pub unit: u64,
    /// Whether it crashes the worker, or only gives an error.
    pub crashes: bool,
}

struct Thread {
    lease: v1::Lease,
    steps: u64,
    is_stuck: bool,
}

pub struct Worker {
    pub id: WorkerId,
    pub name: &'static str,
    pub inbox: VecDeque<Order>,
    pub outbox: VecDeque<Message>,
    /// Nothing gets through, either way.
    pub is_cut_off: bool,
    pub is_dead: bool,
    term: u64,
    threads: Vec<Thread>,
}

/// What a step of a unit publishes.
pub fn block(
    part: &Sum,
    stage: u64,
    unit: u64,
    step: u8,
    lies: bool,
) -> Option<(u64, PackedBlock)> {
    static BLOCKS: LazyLock<[PackedBlock; 2]> =
        LazyLock::new(|| [b"right", b"wrong"].map(|text| PackedBlock::pack(text).unwrap()));
    let key = (stage * part.units + unit) * 10 + u64::from(step);
    part.enough.is_none().then(|| (key, BLOCKS[usize::from(lies)].clone()))
}

pub fn steps_of(unit: u64) -> u8 {
    if unit % 5 == 4 { LONG_STEPS } else { 1 }
}

impl Worker {
    pub fn new(id: WorkerId, name: &'static str, threads: u32, term: u64) -> Self {
        let outbox = (0..threads).map(|_| Message::Want).collect();
        let (inbox, threads) = Default::default();
        Self { id, name, inbox, outbox, is_cut_off: false, is_dead: false, term, threads }
    }

    pub fn read_order(&mut self) {
        match self.inbox.pop_front() {
            Some(Order::Lease(lease)) => {
                self.threads.push(Thread { lease, steps: 0, is_stuck: false })
            }
            Some(Order::Revoke(epoch)) => {
                let revoked = self.threads.extract_if(.., |thread| thread.lease.epoch == epoch.0);
                self.outbox
                    .extend(revoked.filter(|thread| !thread.is_stuck).map(|_| Message::Want));
            }
            Some(Order::Disconnect) => self.die(),
            None => {}
        }
    }

    pub fn heartbeat(&mut self) {
        let steps = self.threads.iter().map(|thread| (thread.lease.epoch, thread.steps)).collect();
        self.send(Message::Heartbeat(v1::Heartbeat { steps, ..Default::default() }));
    }

    pub fn get_stuck(&mut self) {
        self.threads.iter_mut().take(1).for_each(|thread| thread.is_stuck = true);
    }

    pub fn leave(&mut self) {
        self.send(Message::Goodbye);
        self.die();
    }

    pub fn die(&mut self) {
        self.send(Message::End);
        self.threads.clear();
        self.is_dead = true;
    }

    /// It dies with its packs written, and their reports not sent.
    pub fn kill(&mut self) {
        self.outbox.retain(|message| matches!(message, Message::End));
        self.die();
    }

    fn send(&mut self, message: Message) {
        self.outbox.extend((!self.is_dead).then_some(message));
    }

    /// Lets one thread solve up to `most` units, and report them.
    pub fn work(
        &mut self,
        choice: usize,
        most: u64,
        release: bool,
        poison: Option<Poison>,
        packs: &mut Packs,
    ) {
        let Some(thread) = choice.checked_rem(self.threads.len()) else { return };
        let Thread { lease, steps, is_stuck: false } = &mut self.threads[thread] else { return };
        *steps += 1;
        let part: Sum = serde_json::from_str(&lease.part.as_ref().unwrap().parameters).unwrap();
        let (stage, _): (u64, u64) = postcard::from_bytes(&lease.state).unwrap();
        let lies = self.name == "liar";
        // A checkpoint holds the steps done, and how many of them were lies.
        let (step, lied) = lease.checkpoint.take().map_or((0, 0), |saved| (saved[0], saved[1]));
        let lied = lied + u8::from(lies);
        let poison = poison.filter(|poison| poison.stage == stage);
        let is_poison = |unit: u64| poison.is_some_and(|poison| poison.unit == unit);

        let (first, mut blocks) = (lease.start, Vec::new());
        let outcome = if is_poison(first) && poison.is_some_and(|poison| poison.crashes) {
            return self.die();
        } else if is_poison(first) {
            lease.end = first;
            Outcome::Failure("poison".into())
        } else if step + 1 < steps_of(first) {
            blocks.extend(block(&part, stage, first, step, lies));
            (lease.checkpoint, lease.end) = (Some(vec![step + 1, lied].into()), first + 1);
            let state = lease.checkpoint.clone().unwrap();
            Outcome::Checkpoint(v1::Checkpoint { state, progress: 0.5 })
        } else {
            let is_plain = |&unit: &u64| unit == first || steps_of(unit) == 1 && !is_poison(unit);
            let mut sum = u64::from(lied);
            for unit in (first..lease.end.min(first + most)).take_while(is_plain) {
                blocks.extend(block(&part, stage, unit, steps_of(unit) - 1, lies));
                sum += Sum::term(stage, unit);
                lease.start += 1;
            }
            let summary = postcard::to_stdvec(&sum).unwrap().into();
            Outcome::Finished(v1::Finished { units: lease.start - first, summary })
        };
        let (epoch, release) = (lease.epoch, release || lease.start == lease.end);
        let (wall_micros, outcome) = (200_000 * most, Some(outcome));
        let mut report = v1::Report { epoch, wall_micros, release, outcome, ..Default::default() };
        if !blocks.is_empty() {
            let part = PartSpec::from(lease.part.clone().unwrap()).id();
            let bytes = blocks.iter().flat_map(|(_, block)| block.bytes().clone()).collect();
            packs.insert((part, PackName { term: self.term, epoch, serial: *steps }), bytes);
            (report.packs, report.part) =
                (vec![index(*steps, &blocks)], part.as_bytes().to_vec().into());
        }
        self.send(Message::Report(report));
        if release {
            self.threads.swap_remove(thread);
            self.send(Message::Want);
        }
    }
}
