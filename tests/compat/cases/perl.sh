# shellcheck shell=bash
packages=(perl)
counted='perl'

run() {
  perl "$SOURCE_DIR/bench/workloads/words.pl" /usr/share/common-licenses/GPL-3
  perl - <<'END'
use strict;
use threads;
use Digest::SHA 'sha256_hex';
use Time::HiRes 'alarm';
$| = 1;
my @threads = map { threads->create(sub { sha256_hex(join ',', 1 .. $_[0]) }, $_ * 1e5) } 1 .. 4;
print $_->join, "\n" for @threads;
local $SIG{ALRM} = sub { die "alarm\n" };
eval { alarm 0.05; 1 while 1 };
print $@;
my $child = open(my $pipe, '-|') // die;
if (!$child) { print "child\n"; kill TERM => $$; sleep }
print <$pipe>;
close $pipe;
print "$?\n";
END
}
