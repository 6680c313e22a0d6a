package monitor

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// Usage measures what this process takes of the machine, only when asked.
type Usage struct {
	started time.Time

	mu        sync.Mutex
	sampledAt time.Time
	spent     time.Duration
	percent   float64
}

// NewUsage starts measuring.
func NewUsage() *Usage {
	now := time.Now()
	return &Usage{started: now, sampledAt: now, spent: processorTime()}
}

// Uptime is the time since [NewUsage].
func (u *Usage) Uptime() time.Duration { return time.Since(u.started) }

// CPUPercent is the share of all cores since it was last measured, at least a second ago.
func (u *Usage) CPUPercent() float64 {
	u.mu.Lock()
	defer u.mu.Unlock()
	if elapsed := time.Since(u.sampledAt); elapsed >= time.Second {
		spent := processorTime()
		share := float64(spent-u.spent) / float64(elapsed) / float64(runtime.NumCPU())
		u.sampledAt, u.spent, u.percent = time.Now(), spent, math.Round(1000*share)/10
	}
	return u.percent
}

// MemoryBytes is the resident size, or 0 where /proc is hidden.
func (*Usage) MemoryBytes() uint64 {
	statm, _ := os.ReadFile("/proc/self/statm")
	var pages, resident uint64
	_, _ = fmt.Sscan(string(statm), &pages, &resident)
	return resident * uint64(os.Getpagesize())
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // Fails only for a wrong argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
