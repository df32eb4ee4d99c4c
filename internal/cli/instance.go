package cli

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
)

// maxBatchRuns catches a slip such as --seeds 1-2000000000 before it fills the memory.
const maxBatchRuns = 100_000

// instanceFlags choose an instance of a scenario.
type instanceFlags struct {
	set        *pflag.FlagSet
	seed, size string
}

func (f *instanceFlags) register(set *pflag.FlagSet) {
	f.set = set
	set.StringVar(&f.seed, "seed", "", "use seed `N` (default: a random one)")
	set.StringVar(&f.size, "size", string(scenario.Full), "the instance's `SIZE`: full or small")
}

func (f *instanceFlags) resolve() (scenario.Params, error) {
	params := scenario.Params{Seed: rand.N(draw.MaxSeed + 1), Size: scenario.Size(f.size), CacheDir: cacheDir()}
	if params.Size != scenario.Full && params.Size != scenario.Small {
		return params, wrongCall("--size must be %s or %s, not %q", scenario.Full, scenario.Small, f.size)
	}
	var err error
	if f.set.Changed("seed") {
		params.Seed, err = parseSeed(f.seed)
	}
	return params, err
}

func parseSeed(text string) (draw.Seed, error) {
	seed, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
	if err != nil || draw.Seed(seed) > draw.MaxSeed {
		return 0, wrongCall("%q is not a seed, which is a whole number from 0 to %d", text, draw.MaxSeed)
	}
	return draw.Seed(seed), nil
}

// parseSeeds reads a list such as "1-20,31".
func parseSeeds(list string) ([]draw.Seed, error) {
	var seeds []draw.Seed
	seen := map[draw.Seed]bool{}
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := parseSeed(from)
		last, lastErr := parseSeed(to)
		if firstErr != nil || lastErr != nil || first > last {
			return nil, wrongCall("--seeds: %q is neither a seed from 0 to %d nor a rising range; write a list such as 1-20,31", item, draw.MaxSeed)
		}
		for seed := first; seed <= last; seed++ {
			switch {
			case seen[seed]:
				return nil, wrongCall("--seeds names %d twice; use --repeat to play a seed again", seed)
			case len(seeds) == maxBatchRuns:
				return nil, wrongCall("--seeds names more than %d seeds, which is the most for one batch", maxBatchRuns)
			}
			seen[seed], seeds = true, append(seeds, seed)
		}
	}
	return seeds, nil
}
