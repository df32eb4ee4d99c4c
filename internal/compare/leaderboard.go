package compare

import (
	"math"
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/stats"
)

// mostK bounds the list of pass@k.
const mostK = 32

// An Entry is one row of the leaderboard. A figure that no run gives is null.
type Entry struct {
	Name     string `json:"name"`
	Agent    string `json:"agent"`
	Baseline bool   `json:"baseline,omitempty"`
	Runs     Counts `json:"runs"`
	// MeanScore leaves out censored runs, and ScoreAtEqualBudget keeps them as they were graded.
	MeanScore          *Figure `json:"mean_score"`
	ScoreAtEqualBudget *Figure `json:"score_at_equal_budget"`
	PassRate           *Figure `json:"pass_rate"`
	// PassK goes from k = 1 to the number of repeats that most seeds have.
	PassK       []PassK     `json:"pass_k"`
	TimeToSolve TimeToSolve `json:"time_to_solve"`
	// TokensPerPass charges the tokens of every graded run to those that passed.
	TokensPerPass *float64         `json:"tokens_per_pass"`
	Scenarios     []ScenarioResult `json:"scenarios"`
	// Judge is null unless a semantic judge scored a run.
	Judge *JudgeTable `json:"judge"`
}

// Counts say what became of an entrant's runs. Graded, Failed, Cancelled and Unfinished add up to
// Total, and the rest are among the graded.
type Counts struct {
	Total        int `json:"total"`
	Graded       int `json:"graded"`
	Failed       int `json:"failed"`
	Cancelled    int `json:"cancelled"`
	Unfinished   int `json:"unfinished"`
	Passed       int `json:"passed"`
	Censored     int `json:"censored"`
	BudgetRaised int `json:"budget_raised"`
	External     int `json:"external"`
}

// A Figure is a mean over seeds, with its interval.
type Figure struct {
	stats.Estimate
	Seeds int `json:"seeds"`
}

// PassK is the chance that any of k runs on a seed passes, and that all of them do.
type PassK struct {
	K   int     `json:"k"`
	Any *Figure `json:"pass_at_k"`
	All *Figure `json:"pass_hat_k"`
}

// TimeToSolve is the Kaplan-Meier estimate of active seconds until a pass.
type TimeToSolve struct {
	// Median is null if the curve never reaches a half.
	Median *float64    `json:"median_seconds"`
	Curve  stats.Curve `json:"curve"`
}

func (e Entry) rank() float64 {
	if e.ScoreAtEqualBudget == nil {
		return -1
	}
	return e.ScoreAtEqualBudget.Value
}

func figure(sample stats.Sample, scale float64) *Figure {
	if sample.Seeds() == 0 {
		return nil
	}
	return &Figure{Estimate: sample.Estimate(Alpha).Times(scale), Seeds: sample.Seeds()}
}

func (f *field) summarise(e *entrant) Entry {
	return Entry{
		Name: e.name, Agent: e.typical().Agent, Baseline: e.baseline, Runs: count(e.runs),
		MeanScore:          figure(f.sample(e, uncensored), float64(f.scale)),
		ScoreAtEqualBudget: figure(f.sample(e, atEqualBudget), float64(f.scale)),
		PassRate:           figure(f.sample(e, passes), 1),
		PassK:              f.passK(e),
		TimeToSolve:        f.timeToSolve(e),
		TokensPerPass:      f.tokensPerPass(e),
		Scenarios:          f.scenarioResults(e),
		Judge:              judgeTable(e.runs),
	}
}

func count(runs []*event.Summary) Counts {
	counts := Counts{Total: len(runs)}
	tally := func(counter *int, applies bool) {
		if applies {
			*counter++
		}
	}
	for _, run := range runs {
		switch {
		case !run.Finished():
			counts.Unfinished++
		case *run.Outcome == event.Cancelled:
			counts.Cancelled++
		case !isGraded(run):
			counts.Failed++
		default:
			counts.Graded++
			tally(&counts.Passed, run.Passed)
			tally(&counts.Censored, isCensored(run))
			tally(&counts.BudgetRaised, run.BudgetRaised)
			tally(&counts.External, run.IsExternal())
		}
	}
	return counts
}

// passK goes only as far as half the seeds of every scenario have repeats.
func (f *field) passK(e *entrant) []PassK {
	most := mostK
	for _, cells := range e.cells {
		if repeats := seedMeans(cells, func(c *cell) []float64 { return []float64{float64(len(c.runs))} }); len(repeats) > 0 {
			most = min(most, int(stats.Quantile(repeats, 0.5)))
		}
	}
	chances := []PassK{}
	for k := 1; k <= most && slices.ContainsFunc(e.runs, isGraded); k++ {
		of := func(estimator func(runs, passes, k int) float64) *Figure {
			return figure(f.sample(e, func(c *cell) []float64 {
				if len(c.runs) < k {
					return nil
				}
				return []float64{estimator(len(c.runs), count(c.runs).Passed, k)}
			}), 1)
		}
		chances = append(chances, PassK{K: k, Any: of(stats.PassAtK), All: of(stats.PassHatK)})
	}
	return chances
}

// timeToSolve censors a run that a hard limit ended. One that stopped by itself without a pass
// will never solve its task: censoring that too would credit it with the others' later passes.
func (f *field) timeToSolve(e *entrant) TimeToSolve {
	var attempts []stats.Attempt
	for i, weight := range f.weights(func(i int) bool { return len(e.cells[i]) > 0 }) {
		for _, c := range e.cells[i] {
			for _, run := range c.runs {
				attempt := stats.Attempt{Time: run.Usage.ActiveSeconds, Solved: run.Passed, Weight: weight / float64(len(e.cells[i])*len(c.runs))}
				if !run.Passed && !isCensored(run) {
					attempt.Time = math.Inf(1)
				}
				attempts = append(attempts, attempt)
			}
		}
	}
	curve := stats.KaplanMeier(attempts)
	return TimeToSolve{Median: curve.Median(), Curve: curve}
}

func (f *field) tokensPerPass(e *entrant) *float64 {
	counted := true
	tokens := f.sample(e, func(c *cell) []float64 {
		spent := make([]float64, len(c.runs))
		for i, run := range c.runs {
			total, known := run.Usage.Total()
			spent[i], counted = float64(total), counted && known
		}
		return spent
	})
	passRate := f.sample(e, passes).Mean()
	if !counted || passRate == 0 {
		return nil
	}
	return new(tokens.Mean() / passRate)
}
