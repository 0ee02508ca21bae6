<?php
// Compiled loops and calls, compiled patterns, exceptions and fibers.
if (!opcache_get_status()['jit']['on']) {
    exit(1);
}

function fib(int $n): int
{
    return $n < 2 ? $n : fib($n - 1) + fib($n - 2);
}

$sum = 0;
for ($i = 0; $i < 5000000; $i++) {
    $sum += $i % 3 ? $i % 7 : $i / 2;
}
echo fib(32), " $sum\n";
echo preg_match_all('/(\d)\1{2,}/', implode(' ', range(1, 200000))), "\n";

$fiber = new Fiber(function () {
    for ($i = 0; $i < 20000; $i++) {
        Fiber::suspend(fib($i % 8));
    }
    throw new LengthException('no more');
});
try {
    for ($sum = $fiber->start(); ; $sum += $fiber->resume());
} catch (LengthException $error) {
    echo $error->getMessage(), " $sum\n";
}
