mod shop {
    pub struct Index(pub usize);

    impl Index {
        #[inline(always)]
        pub fn scale(&self, by: usize) -> usize {
            std::hint::black_box(self.0 * by)
        }

        #[inline(never)]
        pub fn add(&self, count: usize) -> usize {
            self.scale(count) + 1
        }
    }
}

fn main() {
    let count = std::env::args().count();
    std::process::exit(shop::Index(count).add(count) as i32);
}
