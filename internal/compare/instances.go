package compare

import (
	"cmp"
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario/draw"
)

// An Instance is one seed of one scenario, with every entrant's graded runs on it.
type Instance struct {
	Scenario string `json:"scenario"`
	// Seed is null if it is held out.
	Seed *draw.Seed    `json:"seed"`
	Runs []InstanceRun `json:"runs"`
}

// An InstanceRun is one graded run. Entrant is its name on the leaderboard.
type InstanceRun struct {
	Entrant  string        `json:"entrant"`
	RunID    string        `json:"run_id"`
	Repeat   int           `json:"repeat"`
	Outcome  event.Outcome `json:"outcome"`
	Passed   bool          `json:"passed"`
	Score    int           `json:"score"`
	MaxScore int           `json:"max_score"`
}

// Instances returns the runs that [Of] pairs, by scenario and seed. Held-out seeds come last, in an
// order that says nothing of them.
func Instances(request Request) ([]Instance, error) {
	f, entrants, err := request.field()
	if err != nil {
		return nil, err
	}
	instances := []Instance{}
	for i, played := range f.played {
		at := map[draw.Seed]int{}
		for _, e := range entrants {
			for _, c := range e.cells[i] {
				if _, known := at[c.seed]; !known {
					at[c.seed], instances = len(instances), append(instances, Instance{Scenario: played.Name, Seed: f.publicSeed(c.seed)})
				}
				for _, run := range c.runs {
					instances[at[c.seed]].Runs = append(instances[at[c.seed]].Runs, InstanceRun{
						Entrant: e.name, RunID: run.RunID, Repeat: run.Repeat, Outcome: *run.Outcome, Passed: run.Passed, Score: *run.Score, MaxScore: run.MaxScore,
					})
				}
			}
		}
	}
	last := new(draw.MaxSeed + 1)
	slices.SortFunc(instances, func(a, b Instance) int {
		return cmp.Or(cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(*cmp.Or(a.Seed, last), *cmp.Or(b.Seed, last)), cmp.Compare(a.Runs[0].RunID, b.Runs[0].RunID))
	})
	return instances, nil
}
