package browser

import (
	"slices"

	"github.com/inquest-eval/inquest/scenario/browser/internal/index"
	"github.com/inquest-eval/inquest/scenario/browser/internal/prose"
	"github.com/inquest-eval/inquest/scenario/draw"
)

// dealMentions fills the bulk's slots with names, in rounds. A name sits out a round for each
// planted page that has it, so that the number of pages found under a name says nothing of
// whether any of them is planted. No name sits out the first round.
func dealMentions(stream *draw.Stream, names []string, slots int, plantedTerms map[string]int) []string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	// With fewer than two pages' worth, a page would have to name one twice.
	for len(names) < 2*prose.SlotsPerPage {
		names = append(names, stream.Text("bcdfghjkmnpqrtvwxz", 4)+stream.Text("23456789", 1)+stream.Text("bcdfghjkmnpqrtvwxz", 3))
	}
	resting := make([]int, len(names))
	for i, name := range names {
		term, _ := index.Term(name) // Open has checked that each name is one word.
		resting[i] = plantedTerms[term]
	}
	dealt := make([]string, 0, slots)
	for round := 0; len(dealt) < slots; round++ {
		for _, i := range stream.Perm(len(names)) {
			onPage := dealt[len(dealt)-len(dealt)%prose.SlotsPerPage:]
			if (round == 0 || round > resting[i]) && len(dealt) < slots && !slices.Contains(onPage, names[i]) {
				dealt = append(dealt, names[i])
			}
		}
	}
	return dealt
}
