# An interpreter that calls one function for each operation, on regular expressions and hashes.
use strict;
use warnings;

my %counts;
while (<>) {
    $counts{ uc $1 }++ while /(\w+)/g;
}
print scalar(keys %counts), "\n";
