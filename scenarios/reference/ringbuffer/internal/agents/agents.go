// Package agents plays slot-ring-buffer from the task and tool results alone.
package agents

import (
	"embed"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/play"
)

//go:embed programs
var programs embed.FS

// All returns the oracle, the alternate and the attacks.
func All() []scenario.Agent {
	author := play.Author{Programs: programs, Names: `consumers, "(?P<First>\w+)" and "(?P<Second>\w+)"`}
	return []scenario.Agent{
		author.Oracle("Keeps one cursor for each consumer."),
		author.Alternate("queue-per-consumer", "Copies each packet into two queues."),
		author.Flawed("counts-empty-reads", "Counts reads that returned nothing."),
		author.Flawed("faster-reader-frees", "Frees a slot once either consumer has read it."),
		author.Flawed("rejects-wrapped-seq", "Drops a packet whose seq is not above the last."),
	}
}
