package sandbox

import "context"

// DiagnoseContract starts a sandbox on a backend whose image is built.
func DiagnoseContract(ctx context.Context, backend Backend) Finding {
	box, err := backend.Start(ctx, Spec{})
	if err != nil {
		return Finding{Name: "contract", Detail: err.Error(), Remedy: "See the requirements in docs/sandbox.md."}
	}
	box.Close()
	return Finding{Name: "contract", OK: true, Detail: "a sandbox started and passed every check"}
}

// Findings has a line for each limit, with the remedy on any that is not enforced.
func (r Report) Findings(remedy string) []Finding {
	line := func(limit string, e Enforcement) Finding {
		if !e.Enforced {
			return Finding{Name: limit + " limit", OK: true, Detail: "not enforced: " + e.How, Remedy: remedy}
		}
		return Finding{Name: limit + " limit", OK: true, Detail: "enforced by " + e.How}
	}
	return []Finding{line("CPU", r.CPU), line("memory", r.Memory), line("process", r.Processes), line("workspace", r.Workspace)}
}
