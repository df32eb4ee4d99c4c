package monitor

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/inquest-eval/inquest/internal/worker"
)

// A collector turns a report into metrics. No label names a user, a run or a worker, so the
// number of series is fixed.
type collector struct{ *Monitor }

// Describe says nothing, which makes the collector unchecked: what is stale is left out.
func (collector) Describe(chan<- *prometheus.Desc) {}

type emitter chan<- prometheus.Metric

// emit takes the names and values of labels in turn.
func (e emitter) emit(kind prometheus.ValueType, name, help string, value float64, labels ...string) {
	fixed := prometheus.Labels{}
	for i := 0; i < len(labels); i += 2 {
		fixed[labels[i]] = labels[i+1]
	}
	e <- prometheus.MustNewConstMetric(prometheus.NewDesc("inquest_"+name, help, nil, fixed), kind, value)
}

func gauge[N int | int64 | uint64 | float64](e emitter, name, help string, value N, labels ...string) {
	e.emit(prometheus.GaugeValue, name, help, float64(value), labels...)
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (c collector) Collect(to chan<- prometheus.Metric) {
	e, report := emitter(to), c.Report(context.Background())
	gauge(e, "build_info", "The version of this process.", 1, "version", report.API.Version)
	gauge(e, "database_up", "Whether the database answers.", oneIf(!report.Database.Stale))
	if !report.Database.Stale {
		gauge(e, "database_bytes", "The size of the database.", report.Database.Bytes)
		gauge(e, "database_latency_seconds", "How long the database took to answer.", report.Database.LatencyMillis/1000)
	}
	if !report.Queue.Stale {
		e.installation(report)
	}
	e.machine(report.Machine)
	activity := c.config.Queue.Activity()
	gauge(e, "process_active_runs", "The runs that this process plays.", activity.Active)
	for _, ending := range []worker.Ending{worker.Finished, worker.Failed, worker.Paused, worker.Lost} {
		e.emit(prometheus.CounterValue, "process_runs_total", "The runs that this process took, by how its part ended.",
			float64(activity.Endings[ending]), "ending", string(ending))
	}
}

func (e emitter) installation(report Report) {
	var unplayable, stale int
	for _, waiting := range report.Queue.Unplayable {
		unplayable += waiting.Runs
	}
	for _, member := range report.Workers {
		stale += oneIf(member.Stale)
	}
	gauge(e, "queue_waiting_runs", "The runs that wait for a slot.", report.Queue.Waiting)
	gauge(e, "queue_unplayable_runs", "The waiting runs that no live worker can play.", unplayable)
	gauge(e, "queue_oldest_seconds", "How long the longest-waiting run has waited.", report.Queue.OldestSeconds)
	gauge(e, "queue_draining", "Whether admission is stopped.", oneIf(report.Queue.Draining))
	gauge(e, "slots", "The installation's slots.", report.Slots.Total)
	gauge(e, "slots_used", "The slots that runs hold.", report.Slots.Used)
	gauge(e, "workers", "The workers, by their heartbeats.", len(report.Workers)-stale, "state", "live")
	gauge(e, "workers", "The workers, by their heartbeats.", stale, "state", "stale")
	gauge(e, "sandbox_capacity", "How many runs the live workers would play at once.", report.Sandboxes.Capacity)
	gauge(e, "sandbox_room", "How many more runs they have the capacity and the memory for.", report.Sandboxes.Room)
}

func (e emitter) machine(machine Machine) {
	if machine.MemoryBytes > 0 {
		gauge(e, "machine_cpu_busy_ratio", "The busy share of all cores since the reading before.", machine.CPUPercent/100)
		gauge(e, "machine_memory_bytes", "This machine's memory.", machine.MemoryBytes)
		gauge(e, "machine_memory_available_bytes", "This machine's available memory.", machine.MemoryAvailableBytes)
	}
	for _, disk := range machine.Disks {
		gauge(e, "machine_disk_bytes", "The size of a folder's file system.", disk.TotalBytes, "folder", disk.Folder)
		gauge(e, "machine_disk_free_bytes", "The free space of a folder's file system.", disk.FreeBytes, "folder", disk.Folder)
	}
}
