// Threads, unwinding and a backtrace; with an argument, a stack overflow.
use std::collections::BTreeMap;
use std::sync::mpsc;
use std::{env, panic, process, ptr, thread};

fn descend(depth: u64) -> u64 {
    let frame = [depth; 16];
    if depth == u64::MAX {
        return 0;
    }
    // The volatile read keeps the frame, and so the recursion.
    descend(depth + 1) + unsafe { ptr::read_volatile(&frame[0]) }
}

fn main() {
    if env::args().len() > 1 {
        println!("{}", descend(0));
    }
    let (sender, receiver) = mpsc::channel();
    for id in 0..8u64 {
        let sender = sender.clone();
        thread::spawn(move || (0..100_000).try_for_each(|i| sender.send(i * id % 1009)));
    }
    drop(sender);
    let mut counts = BTreeMap::new();
    for value in receiver {
        *counts.entry(value).or_insert(0) += 1;
    }
    println!("{} {}", counts.len(), counts[&0]);
    println!("{}", panic::catch_unwind(|| counts[&2000]).is_err());
    println!("{:?}", process::Command::new("false").status());
    println!("{:?}", process::Command::new("./missing").status());
}
