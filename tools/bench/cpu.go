package main

import (
	"context"
	"runtime"
	"slices"

	"github.com/lib/pq"
	"github.com/prometheus/procfs"
)

const (
	// ownConnections is the application_name under which the benchmark looks into the shop's database.
	ownConnections = "bench"
	microsPerTick  = 10_000
)

// cpuTime is processor time in microseconds.
type cpuTime struct {
	Server   float64 `json:"server"`
	Postgres float64 `json:"postgres"`
}

// timed runs the part of a scenario that is on the clock. On Linux it notes the processor time, for withCPU.
func (s *shop) timed(ctx context.Context, part func() error) error {
	// Otherwise the garbage of the preparations is collected on the clock.
	runtime.GC()
	if runtime.GOOS != "linux" {
		return s.profiled(ctx, part)
	}
	return s.profiled(ctx, func() error {
		before, err := s.cpuSoFar(ctx)
		if err != nil {
			return err
		}
		if err := part(); err != nil {
			return err
		}
		after, err := s.cpuSoFar(ctx)
		s.spent = &cpuTime{Server: after.Server - before.Server, Postgres: after.Postgres - before.Postgres}
		return err
	})
}

// withCPU divides the processor time of the latest timed part among the sample's calls.
func (s *shop) withCPU(measured sample) sample {
	if calls := float64(measured.Latency.Count); s.spent != nil && calls > 0 {
		measured.CPU = &cpuTime{Server: s.spent.Server / calls, Postgres: s.spent.Postgres / calls}
	}
	return measured
}

// cpuSoFar counts all of Postgres's processes, but for those that answer the benchmark's own queries.
func (s *shop) cpuSoFar(ctx context.Context) (used cpuTime, err error) {
	var own []int64
	err = s.env.admin.QueryRowContext(ctx, `SELECT array_agg(pid) FROM pg_stat_activity WHERE application_name = $1`, ownConnections).Scan(pq.Array(&own))
	if err == nil {
		used.Server, err = familyMicros(s.process.PID(), nil)
	}
	if err == nil {
		used.Postgres, err = familyMicros(s.env.postgres.PID(), own)
	}
	return used, err
}

// familyMicros is the processor time of a process and its children, those that have ended included.
func familyMicros(pid int, except []int64) (float64, error) {
	parent, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	for {
		before, err := parent.Stat()
		if err != nil {
			return 0, err
		}
		all, err := procfs.AllProcs()
		if err != nil {
			return 0, err
		}
		ticks := float64(before.UTime+before.STime) + float64(before.CUTime+before.CSTime)
		for _, process := range all {
			if stat, err := process.Stat(); err == nil && stat.PPID == pid && !slices.Contains(except, int64(stat.PID)) {
				ticks += float64(stat.UTime + stat.STime)
			}
		}
		// A child that ended meanwhile has moved its time to the parent, and may have been missed.
		if after, err := parent.Stat(); err != nil || after.CUTime+after.CSTime == before.CUTime+before.CSTime {
			return ticks * microsPerTick, err
		}
	}
}
