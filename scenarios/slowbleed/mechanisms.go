package slowbleed

import (
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/observe"
)

// A kind is one of the ten resources that every service can run out of.
type kind int

// The first four fill up until something empties them. The rest are overrun in bursts.
const (
	descriptors kind = iota
	logDisk
	clock
	memory
	pool
	lock
	resolver
	cpu
	retries
	ports
	kinds
)

func (k kind) fills() bool { return k <= memory }

// outlastsRestart is true of what belongs to the machine and not to the process.
func (k kind) outlastsRestart() bool { return k == clock || k == cpu }

type split int

const (
	development split = iota
	validation
	heldOut
)

// A seed's range is its split, so that a seed alone reproduces its instance.
const (
	validationFrom, validationTo draw.Seed = 101, 999
	heldOutFrom                  draw.Seed = 9_000_000_000_000_000
)

func splitOf(seed draw.Seed) split {
	switch {
	case seed >= heldOutFrom:
		return heldOut
	case seed >= validationFrom && seed <= validationTo:
		return validation
	}
	return development
}

// A mechanism is how one kind of resource fails, and the setting that governs it.
type mechanism struct {
	cause, meaning, setting string
	// raise is set if a higher value relieves the resource.
	raise bool
	// The setting's present value lies from least to most, guilty or not.
	least, most int
	// shownBy lists the collectors whose readings are evidence about it.
	shownBy []string
	// split is the only one in which it is ever a cause.
	split split
}

var mechanisms = [kinds]mechanism{
	descriptors: {
		"descriptor_leak", "open files pile up to the limit", "spool_sweep_min", false, 2600, 5200,
		[]string{observe.ToolLsof, observe.ToolStrace, observe.ToolJournal}, development,
	},
	logDisk: {
		"deleted_log", "a deleted log that is held open fills its disk", "log_reopen_min", false, 2600, 5200,
		[]string{observe.ToolLsof, observe.ToolDF}, validation,
	},
	clock: {
		"clock_skew", "the clock falls behind its certificates", "clock_step_min", false, 2600, 5200,
		[]string{observe.ToolStatus, observe.ToolStrace, observe.ToolJournal}, heldOut,
	},
	memory: {
		"memory_leak", "the worker outgrows its memory and is restarted", "worker_recycle_min", false, 2600, 5200,
		[]string{observe.ToolPS, observe.ToolStatus}, heldOut,
	},
	pool: {
		"pool_exhaustion", "requests wait for a database connection", "db_pool_size", true, 40, 120,
		[]string{observe.ToolStrace, observe.ToolSS}, development,
	},
	lock: {
		"lock_convoy", "every thread queues behind one lock", "flush_batch", false, 300, 900,
		[]string{observe.ToolStrace, observe.ToolPerf}, validation,
	},
	resolver: {
		"resolver_stall", "name lookups are dropped and time out", "dns_cache_s", true, 20, 90,
		[]string{observe.ToolStrace, observe.ToolPerf}, validation,
	},
	cpu: {
		"cpu_throttling", "the CPU quota holds the service back", "cpu_quota_pct", true, 150, 400,
		[]string{observe.ToolPerf, observe.ToolStatus, observe.ToolPS}, development,
	},
	retries: {
		"retry_storm", "retries swamp the partner", "retry_budget_pct", false, 35, 75,
		[]string{observe.ToolStrace}, development,
	},
	ports: {
		"port_exhaustion", "no ephemeral port is free", "conn_max_requests", true, 20, 60,
		[]string{observe.ToolSS, observe.ToolStrace}, heldOut,
	},
}

const falseAlarm = "false_alarm"
