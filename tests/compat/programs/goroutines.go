// Goroutines, growing stacks, collection, preemption by signal, faults and a child.
package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"sync/atomic"
	"syscall"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func (t *tree) size() int {
	if t == nil {
		return 0
	}
	return 1 + t.left.size() + t.right.size()
}

func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return 1 + descend(depth-1)
}

func gather(count int, work func() int) (sum int) {
	results := make(chan int)
	for i := 0; i < count; i++ {
		go func() { results <- work() }()
	}
	for i := 0; i < count; i++ {
		sum += <-results
	}
	return sum
}

func relay(stages, values int) (last int) {
	first := make(chan int)
	in := first
	for i := 0; i < stages; i++ {
		out := make(chan int)
		go func(in, out chan int) {
			for value := range in {
				out <- value + 1
			}
		}(in, out)
		in = out
	}
	for i := 0; i < values; i++ {
		first <- last
		last = <-in
	}
	return last
}

// The loops make no calls, so each collection must stop them with a signal.
func preempt() {
	var stop int32
	for i := 0; i < 2; i++ {
		go func() {
			for atomic.LoadInt32(&stop) == 0 {
			}
		}()
	}
	for i := 0; i < 5; i++ {
		runtime.GC()
	}
	atomic.StoreInt32(&stop, 1)
}

func fault(t *tree) (result int) {
	defer func() {
		if recover() != nil {
			result = 1
		}
	}()
	return t.left.size()
}

func main() {
	// The profiler walks the stack from the context of each SIGPROF.
	fmt.Println(pprof.StartCPUProfile(io.Discard))
	fmt.Println(gather(5000, func() int { return grow(9).size() }))
	fmt.Println(gather(20, func() int { return descend(50000) }))
	fmt.Println(gather(200, func() int { return fault(nil) }))
	fmt.Println(relay(500, 1000))
	preempt()
	pprof.StopCPUProfile()
	output, err := exec.Command("echo", "child").Output()
	fmt.Println(string(output), err)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	fmt.Println(syscall.Kill(os.Getpid(), syscall.SIGUSR1), <-signals)
}
