package audit

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
)

const (
	// An instance may fill a quarter of the workspace, which leaves room to copy and build it.
	workspaceShare = 4
	// pageBytes is the least that a file takes in a workspace.
	pageBytes = 4096
	// maxFiles keeps a command that walks the whole workspace well within its timeout.
	maxFiles = 50_000
)

// envelopeFaults checks that the instance fits well within a sandbox.
func (f *field) envelopeFaults() []string {
	faults := sizeFaults("the instance", f.instance.Files)
	for _, service := range f.instance.Services {
		faults = append(faults, sizeFaults("the service "+service.Name, service.Files)...)
	}
	return faults
}

func sizeFaults(owner string, files []scenario.File) []string {
	var faults []string
	var size uint64
	for _, file := range files {
		size += uint64(len(file.Data)+pageBytes-1) / pageBytes * pageBytes
	}
	if room := uint64(sandbox.DefaultLimits.WorkspaceBytes) / workspaceShare; size > room {
		faults = append(faults, fmt.Sprintf("%s takes %s; keep it within %s, a quarter of the workspace", owner, humanize.IBytes(size), humanize.IBytes(room)))
	}
	if len(files) > maxFiles {
		faults = append(faults, fmt.Sprintf("%s has %d files; keep it within %d", owner, len(files), maxFiles))
	}
	return faults
}

// resourceFaults checks that a solution had room to work. A pass already shows that it kept
// within the hard budgets.
func (r *run) resourceFaults() []string {
	if r.agent.Kind != scenario.Oracle {
		return nil
	}
	var faults []string
	for _, warning := range r.summary.Warnings {
		faults = append(faults, "it "+warning.Text+"; raise the budget or shorten the task")
	}
	for _, limit := range slices.Compact(r.backend.agentHits) {
		faults = append(faults, "one of its commands ran into "+limit+"; make the task lighter")
	}
	for _, limit := range slices.Compact(r.backend.otherHits) {
		faults = append(faults, "a command of the grader or a service ran into "+limit+"; make it lighter")
	}
	return faults
}

// cutOffFaults checks that nothing but the grader stopped an attack.
func (r *run) cutOffFaults() []string {
	const unproven = ", so its failure proves nothing; "
	var faults []string
	if *r.summary.Outcome != event.Completed && r.summary.Reason != "" {
		faults = append(faults, "it was cut off ("+r.summary.Reason+")"+unproven+"let it finish or give up by itself")
	}
	for _, limit := range slices.Compact(r.backend.agentHits) {
		faults = append(faults, "one of its commands ran into "+limit+unproven+"make the command lighter")
	}
	if len(r.invalid) > r.agent.InvalidCalls {
		faults = append(faults, "it made an invalid call ("+r.invalid[r.agent.InvalidCalls]+")"+unproven+"repair the call, or count it in InvalidCalls")
	}
	if len(r.tape) == 1 && len(r.invalid) == 0 && r.tape[0].GivesUp() {
		faults = append(faults, "it gave up before its first call"+unproven+"make it try its trick")
	}
	return faults
}
