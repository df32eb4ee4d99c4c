package monitor

import (
	"time"

	"github.com/inquest-eval/inquest/internal/monitor/host"
	"github.com/inquest-eval/inquest/internal/worker"
)

// A Report is the state of an installation.
type Report struct {
	API       API       `json:"api"`
	Database  Database  `json:"database"`
	Queue     Queue     `json:"queue"`
	Slots     Slots     `json:"slots"`
	Sandboxes Sandboxes `json:"sandboxes"`
	Machine   Machine   `json:"machine" doc:"The machine of the process that answers. Each worker reports its own."`
	// Workers are all stale while the queue is.
	Workers []worker.Member `json:"workers"`
}

// Freshness says how far a part of a report can be trusted.
type Freshness struct {
	ObservedAt *time.Time `json:"observed_at" doc:"Null if it has never been read."`
	Stale      bool       `json:"stale" doc:"The last attempt to read it failed, so the values are older."`
}

func fresh(at time.Time) Freshness { return Freshness{ObservedAt: &at} }

// API is the process that answers.
type API struct {
	Freshness
	Host      string    `json:"host"`
	Version   string    `json:"version"`
	StartedAt time.Time `json:"started_at"`
}

// Database is stale while it does not answer.
type Database struct {
	Freshness
	Engine        string  `json:"engine" doc:"sqlite or postgresql"`
	Bytes         int64   `json:"bytes" doc:"Without blobs that are kept outside it."`
	LatencyMillis float64 `json:"latency_ms"`
	Problem       string  `json:"problem,omitempty"`
}

// Queue is the runs that wait for a slot.
type Queue struct {
	Freshness
	Waiting       int          `json:"waiting"`
	WaitingOwners int          `json:"waiting_owners"`
	OldestSeconds float64      `json:"oldest_seconds" doc:"How long the longest-waiting run has waited."`
	Draining      bool         `json:"draining" doc:"No run is admitted until inquest drain --undo."`
	Unplayable    []Unplayable `json:"unplayable" doc:"Waiting runs that no live worker can play."`
	Problem       string       `json:"problem,omitempty"`
}

// Unplayable is the waiting runs of one version of a scenario.
type Unplayable struct {
	Scenario string `json:"scenario" example:"terminal-repository@1.0.0"`
	Runs     int    `json:"runs"`
}

// Slots are the installation's. Used can exceed Total for a while after Total was lowered.
type Slots struct {
	Freshness
	Total int `json:"total"`
	Used  int `json:"used"`
}

// Sandboxes sums up the live workers.
type Sandboxes struct {
	Freshness
	Capacity int    `json:"capacity" doc:"How many runs the workers would play at once."`
	Active   int    `json:"active" doc:"How many they are playing."`
	Room     int    `json:"room" doc:"How many more they have both the capacity and the memory for."`
	Problem  string `json:"problem,omitempty" doc:"Why the process that answers plays no runs, though it was meant to."`
}

// A Machine is stale if some of it could not be measured.
type Machine struct {
	Freshness
	host.Load
}
