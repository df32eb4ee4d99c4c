package taskdir

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MainKey is the reward that counts, where there are several.
const MainKey = "reward"

// The reward files. The first beats the second, even if it cannot be read.
const (
	RewardJSON = "reward.json"
	RewardText = "reward.txt"
)

// MaxRewardBytes bounds a reward file.
const MaxRewardBytes = 64 << 10

// A Reward is what a task's tests give, by name.
type Reward map[string]float64

// ParseReward reads the file of one of the two names.
func ParseReward(name string, data []byte) (Reward, error) {
	text := strings.TrimSpace(decode(data))
	if text == "" {
		return nil, errors.New("it is empty")
	}
	if name == RewardText {
		number, ok := numberOf(text)
		if !ok || strings.ContainsAny(text, "xX") {
			return nil, fmt.Errorf("it must hold one number, such as 1 or 0.5, and holds %.80q", text)
		}
		return Reward{MainKey: number}, nil
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &values); err != nil || len(values) == 0 {
		return nil, fmt.Errorf(`it must hold an object of numbers, such as {"reward": 1}, and holds %.80q`, text)
	}
	reward := Reward{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		var ok bool
		switch written := string(values[key]); written {
		case "true": // Python counts these two as numbers.
			reward[key] = 1
		case "false":
			reward[key] = 0
		default:
			if reward[key], ok = numberOf(written); !ok {
				return nil, fmt.Errorf("its %.80q must be a number, and is %.80s", key, written)
			}
		}
	}
	return reward, nil
}

// Share returns the part of the work that counts as done, from 0 to 1: the main key, or without
// one the mean of all.
func (r Reward) Share() float64 {
	clamp := func(value float64) float64 { return min(max(value, 0), 1) }
	if main, given := r[MainKey]; given {
		return clamp(main)
	}
	sum := 0.0
	for _, key := range slices.Sorted(maps.Keys(r)) {
		sum += clamp(r[key])
	}
	return sum / float64(len(r))
}

// Meets reports whether the reward has each key of another, and at least as much of it.
func (r Reward) Meets(least Reward) bool {
	for key, threshold := range least {
		if value, given := r[key]; !given || value < threshold {
			return false
		}
	}
	return true
}
